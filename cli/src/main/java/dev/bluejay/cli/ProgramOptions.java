package dev.bluejay.cli;

import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.mpi.MpirunOption;
import dev.bluejay.cli.mpi.Section;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.shell.LaunchException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What a command has in common with mpirun: its options, and the programs. The command names {@link Reader}. */
final class ProgramOptions {
    static final String HELP = "It takes mpirun's options, such as -np, -x, -H, --map-by, --bind-to, --mca, -wdir and"
            + " --oversubscribe, and programs that are joined by ':'. After --, a ':' is an argument.";

    @Option(
            names = {"-n", "--ranks"},
            paramLabel = "RANKS",
            description = "How many ranks of the program to start. Default: one for each slot that the hosts state.")
    private @Nullable Integer ranks;

    @Parameters(paramLabel = "PROGRAM", arity = "0..*", description = "The program and its arguments.")
    private List<String> command = List.of();

    private List<Section> sections = List.of();
    private List<String> passed = List.of();

    /** Leaves picocli the command's own options, the number of all ranks, and the first program. */
    static final class Reader implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete")
        public boolean preprocess(
                Stack<String> stack, CommandSpec spec, @Nullable ArgSpec argument, Map<String, Object> info) {
            MpirunLine line = new MpirunLine(spec, new ArrayList<>(stack).reversed());
            line.warnings().forEach(warning -> System.err.println("bluejay: " + warning));
            for (CommandSpec mixin : spec.mixins().values()) {
                if (mixin.userObject() instanceof ProgramOptions options) {
                    options.sections = line.sections();
                    options.passed = line.passed();
                }
            }
            List<String> words = new ArrayList<>(line.own());
            line.sections().stream()
                    .flatMapToInt(section -> section.ranks().stream())
                    .reduce(Integer::sum)
                    .ifPresent(all -> words.add("-n=" + all));
            words.add("--");
            words.addAll(line.sections().getFirst().command());
            stack.clear();
            stack.addAll(words.reversed());
            return false;
        }
    }

    /** Of all programs together. */
    @Nullable
    Integer ranks() {
        return ranks;
    }

    List<Section> sections() {
        return sections;
    }

    boolean hasProgram() {
        return !command.isEmpty();
    }

    boolean isEmpty() {
        return sections.equals(List.of(Section.of(List.of())));
    }

    /** All programs with their arguments, for a message. */
    List<String> words() {
        List<String> words = new ArrayList<>();
        for (Section section : sections) {
            words.add(":");
            words.addAll(section.command());
        }
        return words.subList(1, words.size());
    }

    /** The value that an option gives to a variable, before any of the programs. */
    Optional<String> variable(String name) {
        return sections.stream()
                .flatMap(section -> section.variable(name).stream())
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    Launcher usualLauncher() {
        return Program.chooseLauncher(sections);
    }

    /** Refuses the options of another family's launcher. */
    void check(Launcher launcher) {
        for (String name : passed) {
            if (!MpirunOption.named(name).orElseThrow().dialects().contains(launcher.dialect())) {
                throw new LaunchException(name + " is no option of " + launcher.command()
                        + ", which is the launcher of " + launcher.dialect().family()
                        + "; if that is the wrong one, name another with --mpirun");
            }
        }
    }
}
