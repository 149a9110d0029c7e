package dev.bluejay.cli;

import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Route;
import dev.bluejay.cli.run.Run;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.server.mpi.Binding;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code run} and {@code srun} share: the options of offload, and a run with its summary. */
final class OffloadOptions {
    @Option(
            names = "--mode",
            paramLabel = "M",
            description =
                    "auto offloads where it pays, always wherever it can, and off never. Default: $BLUEJAY_MODE, or auto.")
    private @Nullable Mode chosenMode;

    @Option(
            names = "--route",
            paramLabel = "R",
            description =
                    "direct has each server read from all hosts, and staged passes the data between servers. auto"
                            + " takes direct for large blocks where DPUs are apart from their hosts. Default: $BLUEJAY_ROUTE, or auto.")
    private @Nullable Route route;

    @Mixin
    private ServerOptions serverOptions = new ServerOptions();

    @Option(names = "--no-preload", description = "Do not preload libbluejay.so, as for users of the Java client.")
    private boolean noPreload;

    Optional<Mode> chosenMode() {
        return Optional.ofNullable(chosenMode);
    }

    boolean preloads() {
        return !noPreload;
    }

    /** Returns the exit status. The notes are the placement and the summary. */
    int execute(Cluster cluster, Mode mode, Program program, Consumer<String> notes) {
        if (mode != Mode.OFF) {
            // From the servers, this mistake would come as a mere warning.
            Binding _ = Binding.parse(System.getenv(Binding.VARIABLE));
        }
        // DPUs that the program can do without are not contacted before it starts.
        ServerSetup servers = serverOptions.setUp(cluster, Run.needsServers(mode, program) ? mode : Mode.OFF);
        notes.accept(cluster.describe() + ", "
                + (mode == Mode.OFF ? "no servers" : servers.transport().describe()));
        Run.Outcome outcome = Run.execute(cluster, servers, mode, route == null ? program : program.on(route), null);
        outcome.summary().describe(!outcome.fellBack()).forEach(notes);
        outcome.failure().ifPresent(failure -> System.err.println("bluejay: " + failure));
        return outcome.status();
    }
}
