package dev.bluejay.cli.run;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.shell.Shell;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What each rank of a job runs, as a shell script. mpirun never sees the command itself, in which it would take a colon
 * or {@code --mca} for its own, and the variables reach the ranks alone.
 *
 * @param joined the further programs of a job that has several
 */
public record RankScript(Map<String, String> variables, List<String> command, List<RankScript> joined) {
    /** The variables that are added to what the rank has, since the user's libraries must stay. */
    static final String PRELOAD = "LD_PRELOAD";

    static final String CLASS_PATH = "CLASSPATH";

    /** Tells a rank which of several programs is its own. */
    private static final String NUMBER = "BJ_PROGRAM";

    public RankScript(Map<String, String> variables, List<String> command) {
        this(variables, command, List.of());
    }

    static RankScript of(String program, List<String> arguments) {
        return new RankScript(Map.of(), Shell.concat(List.of(program), arguments));
    }

    static RankScript join(List<RankScript> programs) {
        RankScript first = programs.getFirst();
        return new RankScript(first.variables, first.command, programs.subList(1, programs.size()));
    }

    /** The command that runs one of the programs of a script that has several. */
    static List<String> start(Path script, int program) {
        return List.of("/usr/bin/env", NUMBER + "=" + program, "/bin/sh", script.toString());
    }

    public RankScript with(String name, String value) {
        return with(Map.of(name, value));
    }

    public RankScript with(Map<String, String> more) {
        Map<String, String> all = new LinkedHashMap<>(variables);
        all.putAll(more);
        return new RankScript(
                all, command, joined.stream().map(other -> other.with(more)).toList());
    }

    /** The same, run through a command such as {@code taskset}. */
    public RankScript through(List<String> wrapper) {
        return new RankScript(
                variables,
                Shell.concat(wrapper, command),
                joined.stream().map(other -> other.through(wrapper)).toList());
    }

    public String text() {
        if (joined.isEmpty()) {
            return ownText();
        }
        List<RankScript> programs =
                Stream.concat(Stream.of(this), joined.stream()).toList();
        return IntStream.range(0, programs.size())
                .mapToObj(number -> number + ") unset " + NUMBER + "\n"
                        + programs.get(number).ownText() + ";;\n")
                .collect(joining("", "case $" + NUMBER + " in\n", "esac\n"));
    }

    private String ownText() {
        return exports() + "exec " + Shell.quote(command) + "\n";
    }

    /** A script that stays to report a failure at once. mpirun does so only after it has ended all other ranks. */
    public String reportingText() {
        // mpirun signals the whole process group, and what it ends is no loss. The shell itself would print "Killed".
        return exports() + """
                trap 'told=1' INT TERM
                told=
                exec 3>&2 2>/dev/null
                (exec %s 2>&3 3>&-)
                status=$?
                [ $status = 0 ] || [ -n "$told" ] || echo "%s"
                exit $status
                """.formatted(Shell.quote(command), Losses.EXIT_LINE);
    }

    /** It goes in front of a profiler, which would hide the calls. A sanitizer must be first, and so must a user's libbluejay. */
    private static String preload(String library) {
        return """
                case ${LD_PRELOAD-} in
                '' | *libasan* | *libtsan* | *libclang_rt* | *libbluejay*) %s;;
                *) export LD_PRELOAD=%s:"$LD_PRELOAD" ;;
                esac
                """.formatted(Shell.append(PRELOAD, library), Shell.quote(library));
    }

    private String exports() {
        return variables.entrySet().stream()
                .map(variable -> switch (variable.getKey()) {
                    case PRELOAD -> preload(variable.getValue());
                    case CLASS_PATH ->
                        Shell.exportDefault(CLASS_PATH, ".") + Shell.append(CLASS_PATH, variable.getValue());
                    default -> Shell.export(variable.getKey(), variable.getValue());
                })
                .collect(joining());
    }
}
