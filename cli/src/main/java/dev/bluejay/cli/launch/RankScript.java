package dev.bluejay.cli.launch;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What each rank of a job runs, as a shell script. mpirun never sees the command itself, in which it would take a colon
 * or {@code --mca} for its own, and the variables reach the ranks alone.
 */
record RankScript(Map<String, String> variables, List<String> command) {
    RankScript with(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(variables);
        more.put(name, value);
        return new RankScript(more, command);
    }

    /** The same, run through a command such as {@code taskset}. */
    RankScript through(List<String> wrapper) {
        return new RankScript(
                variables, Stream.concat(wrapper.stream(), command.stream()).toList());
    }

    String text() {
        StringBuilder text = new StringBuilder();
        variables.forEach((name, value) -> text.append("export " + name + "=" + quote(value) + "\n"));
        return text + "exec " + quote(command) + "\n";
    }

    static String quote(List<String> words) {
        return words.stream().map(RankScript::quote).collect(joining(" "));
    }

    private static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
