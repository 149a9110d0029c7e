package dev.bluejay.cli;

import dev.bluejay.cli.launch.Cluster;
import dev.bluejay.cli.launch.Mode;
import dev.bluejay.cli.launch.Program;
import dev.bluejay.cli.launch.Run;
import dev.bluejay.cli.launch.ServerSetup;
import dev.bluejay.cli.units.Link;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = {
            "Runs an MPI program with its alltoalls offloaded, on nodes and DPUs emulated on this machine.",
            "A PROGRAM named java is Bluejay's own JVM, with mpi.jar and the Java client on its class path."
        },
        footer = {
            "  bluejay run -n 8 --nodes 4 -- ./app input.dat",
            "  bluejay run -n 4 --no-preload -- java examples/Transpose.java"
        })
final class RunCommand implements Callable<Integer> {
    private static final int DEFAULT_NODES = 2;

    @Option(
            names = {"-n", "--ranks"},
            paramLabel = "RANKS",
            required = true,
            converter = Converters.Positive.class,
            description = "How many ranks of the program to start.")
    private int ranks;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "How many nodes to deal the ranks out to, each with one server. Default: 2.")
    private @Nullable Integer nodes;

    @Mixin
    private LinkOption linkOption = new LinkOption();

    @Option(
            names = "--mode",
            paramLabel = "M",
            description =
                    "auto offloads where it pays, always wherever it can, and off never. Default: $BLUEJAY_MODE, or auto.")
    private @Nullable Mode chosenMode;

    @Mixin
    private ServerOptions serverOptions = new ServerOptions();

    @Option(names = "--no-preload", description = "Do not preload libbluejay.so, as for users of the Java client.")
    private boolean noPreload;

    @Option(
            names = "--mpirun",
            paramLabel = "PATH",
            description = "The mpirun of the program's Open MPI, if that is not the servers'.")
    private String mpirun = "mpirun";

    @Option(
            names = {"-q", "--quiet"},
            description = "Print neither the placement nor the summary.")
    private boolean quiet;

    @Parameters(paramLabel = "PROGRAM", arity = "1..*", description = "The program and its arguments.")
    private List<String> command = List.of();

    @Override
    public Integer call() {
        Mode mode = chosenMode != null ? chosenMode : Mode.fromEnvironment();
        Program program = Program.find(command, mpirun, !noPreload);
        Link link = linkOption.link();
        Cluster cluster = new Cluster(
                ranks,
                nodes != null ? nodes : Math.min(DEFAULT_NODES, ranks),
                link,
                linkOption.hostLinks(),
                link != null);
        ServerSetup servers = cluster.adapt(serverOptions.resolveFor(cluster));
        note(cluster.describe() + ", " + (mode == Mode.OFF ? "no servers" : servers.describe()));
        Run.Outcome outcome = Run.execute(cluster, servers, mode, program, null);
        note(outcome.summary().toString());
        outcome.failure().ifPresent(failure -> System.err.println("bluejay: " + failure));
        return outcome.status();
    }

    private void note(String line) {
        if (!quiet) {
            System.err.println("bluejay: " + line);
        }
    }
}
