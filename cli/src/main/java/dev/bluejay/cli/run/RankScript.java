package dev.bluejay.cli.run;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.shell.Shell;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What each rank of a job runs, as a shell script. mpirun never sees the command itself, in which it would take a colon
 * or {@code --mca} for its own, and the variables reach the ranks alone.
 */
public record RankScript(Map<String, String> variables, List<String> command) {
    /** The one variable that is added to what the rank has, since the user's libraries must stay. */
    static final String PRELOAD = "LD_PRELOAD";

    static RankScript of(String program, List<String> arguments) {
        return new RankScript(Map.of(), Shell.concat(List.of(program), arguments));
    }

    public RankScript with(String name, String value) {
        return with(Map.of(name, value));
    }

    public RankScript with(Map<String, String> more) {
        Map<String, String> all = new LinkedHashMap<>(variables);
        all.putAll(more);
        return new RankScript(all, command);
    }

    /** The same, run through a command such as {@code taskset}. */
    public RankScript through(List<String> wrapper) {
        return new RankScript(variables, Shell.concat(wrapper, command));
    }

    public String text() {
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
                .map(variable -> variable.getKey().equals(PRELOAD)
                        ? preload(variable.getValue())
                        : Shell.export(variable.getKey(), variable.getValue()))
                .collect(joining());
    }
}
