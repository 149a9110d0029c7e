package dev.bluejay.cli;

import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.remote.DryRun;
import dev.bluejay.cli.site.remote.RemoteCluster;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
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

    @Mixin
    private OffloadOptions offload = new OffloadOptions();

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
        if (placement.isLeftToFirstTask()) {
            return 0;
        }
        Mode mode = chooseMode();
        Cluster cluster = placement.cluster(programs);
        if (mode != Mode.OFF) {
            cluster.checkRanksPerServer();
        }
        if (dryRun && cluster instanceof RemoteCluster remote) {
            DryRun.print(remote, mode, programs.words(), System.out);
            return 0;
        }
        Program program = Program.findAll(programs.sections(), cluster.hostSoftware(), offload.preloads());
        return offload.execute(cluster, mode, program, this::note);
    }

    private Mode chooseMode() {
        Optional<Mode> ofRanks = programs.variable("BLUEJAY_MODE").map(this::parseMode);
        Optional<Mode> chosen = offload.chosenMode();
        if (chosen.isPresent() && ofRanks.isPresent() && !chosen.equals(ofRanks)) {
            throw new LaunchException("--mode contradicts the BLUEJAY_MODE that another option sets; give one of them");
        }
        return chosen.or(() -> ofRanks).orElseGet(Mode::fromEnvironment);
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
