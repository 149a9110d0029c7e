package dev.bluejay.cli;

import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Route;
import dev.bluejay.cli.run.Run;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.remote.DryRun;
import dev.bluejay.cli.site.remote.RemoteCluster;
import dev.bluejay.server.mpi.Binding;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        preprocessor = ProgramOptions.Reader.class,
        description = {
            "Runs an MPI program with its collectives offloaded, on real hosts and DPUs or on emulated ones.",
            ProgramOptions.HELP,
            "A PROGRAM named java is Bluejay's own JVM, with mpi.jar and the Java client on its class path."
        },
        footer = {
            "  bluejay run -n 8 --nodes 4 -- ./app input.dat",
            "  bluejay run -n 64 --hostfile hosts --dpufile dpus -- ./app input.dat",
            "  bluejay run -x OMP_NUM_THREADS=2 --map-by node -np 1 ./ocean : -np 3 ./air",
            "  bluejay run -n 4 --no-preload -- java examples/Transpose.java"
        })
final class RunCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private ProgramOptions programs = new ProgramOptions();

    @Mixin
    private PlacementOptions placement = new PlacementOptions();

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

    @Option(
            names = "--dry-run",
            description = "Print which ranks use which DPU, and both mpirun commands. Contact nothing.")
    private boolean dryRun;

    @Option(
            names = {"-q", "--quiet"},
            description = "Print neither the placement nor the summary.")
    private boolean quiet;

    @Override
    public Integer call() {
        if (!programs.hasProgram()) {
            throw new ParameterException(spec.commandLine(), "give a PROGRAM");
        }
        Mode mode = chooseMode();
        Cluster cluster = placement.cluster(programs);
        if (dryRun && cluster instanceof RemoteCluster remote) {
            DryRun.print(remote, mode, programs.words(), System.out);
            return 0;
        }
        Program program = Program.findAll(programs.sections(), cluster.hostSoftware(), !noPreload);
        if (mode != Mode.OFF) {
            // From the servers, this mistake would come as a mere warning.
            Binding _ = Binding.parse(System.getenv(Binding.VARIABLE));
        }
        // DPUs that the program can do without are not contacted before it starts.
        ServerSetup servers = serverOptions.setUp(cluster, Run.needsServers(mode, program) ? mode : Mode.OFF);
        note(cluster.describe() + ", "
                + (mode == Mode.OFF ? "no servers" : servers.transport().describe()));
        Run.Outcome outcome = Run.execute(cluster, servers, mode, route == null ? program : program.on(route), null);
        outcome.summary().describe(!outcome.fellBack()).forEach(this::note);
        outcome.failure().ifPresent(failure -> System.err.println("bluejay: " + failure));
        return outcome.status();
    }

    private Mode chooseMode() {
        Optional<Mode> ofRanks = programs.variable("BLUEJAY_MODE").map(this::parseMode);
        if (chosenMode != null && ofRanks.orElse(chosenMode) != chosenMode) {
            throw new LaunchException("--mode contradicts the BLUEJAY_MODE that another option sets; give one of them");
        }
        return chosenMode != null ? chosenMode : ofRanks.orElseGet(Mode::fromEnvironment);
    }

    private Mode parseMode(String name) {
        return Stream.of(Mode.values())
                .filter(mode -> mode.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(
                        () -> new LaunchException("BLUEJAY_MODE is '" + name + "', but must be auto, always or off"));
    }

    private void note(String line) {
        if (!quiet) {
            System.err.println("bluejay: " + line);
        }
    }
}
