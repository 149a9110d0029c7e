package dev.bluejay.cli.run;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.units.Plural;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What became of a run's alltoall calls, over all ranks.
 *
 * @param silentRanks how many were killed, or never used Bluejay
 */
public record Summary(Map<String, Long> callsByOutcome, int silentRanks) {
    private static final String OFFLOADED = "offloaded";
    private static final Pattern LINE = Pattern.compile("([1-9][0-9]{0,17}) (.+)");

    /**
     * Adds up the files that ranks leave as they exit. The lines are the files' names, such as {@code rank-0}, and their
     * contents, such as {@code 4 below threshold}. Any others are ignored.
     */
    public static Summary of(List<String> lines, int ranks) {
        Map<String, Long> calls = new TreeMap<>();
        lines.stream()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> calls.merge(line.group(2), Long.valueOf(line.group(1)), Long::sum));
        long files = lines.stream().filter(line -> line.matches("rank-[0-9]+")).count();
        return new Summary(calls, ranks - (int) files);
    }

    /** The same for a folder on this machine. */
    public static Summary read(Path folder, int ranks) {
        List<String> lines = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                lines.add(file.getFileName().toString());
                lines.addAll(Files.readAllLines(file));
            }
        } catch (IOException e) {
            throw new LaunchException("read the ranks' counts", e);
        }
        return of(lines, ranks);
    }

    public long offloaded() {
        return callsByOutcome.getOrDefault(OFFLOADED, 0L);
    }

    @Override
    public String toString() {
        long calls = callsByOutcome.values().stream().mapToLong(Long::longValue).sum();
        Stream<String> reasons = callsByOutcome.entrySet().stream()
                .filter(outcome -> !outcome.getKey().equals(OFFLOADED))
                .map(outcome -> outcome.getValue() + " " + outcome.getKey());
        Stream<String> silence =
                silentRanks > 0 ? Stream.of("no counts from " + Plural.count(silentRanks, "rank")) : Stream.of();
        String rest = Stream.concat(reasons, silence).collect(joining(", "));
        return "offloaded " + offloaded() + " of " + calls + " alltoall calls"
                + (rest.isEmpty() ? "" : " (" + rest + ")");
    }
}
