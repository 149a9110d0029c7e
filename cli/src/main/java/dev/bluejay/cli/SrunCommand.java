package dev.bluejay.cli;

import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.site.slurm.Srun;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Parameters;

@Command(
        name = "srun",
        modelTransformer = SrunCommand.LeaveTheRestToSrun.class,
        description = {
            "In a Slurm allocation, runs your srun line as it is, with its collectives offloaded.",
            "These options come first. From the first word that is none of them, all is srun's."
        },
        footer = {"  bluejay srun --mpi=pmix ./app input.dat", "  bluejay srun --dpu-pattern '{host}-bf' -n 64 ./app"})
final class SrunCommand implements Callable<Integer> {
    @Mixin
    private PlacementOptions placement = new PlacementOptions();

    @Mixin
    private OffloadOptions offload = new OffloadOptions();

    @Parameters(paramLabel = "WORD", arity = "1..*", description = "srun's options, the program and its arguments.")
    private List<String> words = List.of();

    /** Drops the options that mean nothing here, of which srun has some with a meaning of its own. */
    static final class LeaveTheRestToSrun implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec spec) {
            PlacementOptions.EMULATED_ONLY.forEach(name -> spec.remove(spec.findOption(name)));
            List.of("--mpirun", "--mpirun-args").forEach(name -> spec.remove(spec.findOption(name)));
            OptionSpec verbose = spec.findOption("--verbose");
            spec.remove(verbose);
            spec.addOption(verbose.toBuilder().names("--verbose-servers").build());
            spec.parser().unmatchedOptionsArePositionalParams(true).posixClusteredShortOptionsAllowed(false);
            return spec;
        }
    }

    @Override
    public Integer call() {
        Srun.check(words);
        Mode mode = offload.chosenMode().orElseGet(Mode::fromEnvironment);
        Cluster cluster = placement.forSrun().forUsersSrun();
        // Which word is the program is for srun to say.
        Program program =
                new Program(new RankScript(Map.of(), words), offload.preloads(), List.of(Path.of(Srun.COMMAND)));
        return offload.execute(cluster, mode, program, line -> System.err.println("bluejay: " + line));
    }
}
