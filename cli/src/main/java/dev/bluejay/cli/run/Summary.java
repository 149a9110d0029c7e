package dev.bluejay.cli.run;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.units.Plural;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What became of a run's alltoall calls, over all ranks.
 *
 * @param stagedCallsByReason those that succeeded, as are the direct calls
 * @param uncachedRanksByCause those that register their buffers for each call
 * @param ranksByLoss those that gave up their servers, by the cause that they saw
 * @param silentRanks how many were killed, or never used Bluejay
 */
public record Summary(
        Map<String, Long> callsByOutcome,
        long directCalls,
        Map<String, Long> stagedCallsByReason,
        Map<String, Long> uncachedRanksByCause,
        Map<String, Long> redoneCallsByCause,
        Map<String, Long> ranksByLoss,
        int silentRanks) {
    private static final String OFFLOADED = "offloaded";
    private static final String LEARNING = "while learning";
    private static final Pattern OUTCOME = Pattern.compile("([1-9][0-9]{0,17}) (.+)");
    private static final Pattern DIRECT = Pattern.compile("direct ([1-9][0-9]{0,17})()");
    private static final Pattern STAGED = Pattern.compile("staged ([1-9][0-9]{0,17}) (.+)");
    private static final Pattern UNCACHED = Pattern.compile("uncached (1) (.+)");
    private static final Pattern REDONE = Pattern.compile("redone ([1-9][0-9]{0,17}) (.+)");
    private static final Pattern LOST = Pattern.compile("lost (1) (.+)");

    /** For each outcome of learning, what a user can do about it. */
    private static final Map<String, String> LESSONS = Map.of(
            "as the program waits at once",
            "the program waits at once; put work between MPI_Ialltoall and its wait",
            "as nothing is left to hide",
            "the host's MPI already ends the calls while the program works, so there is nothing to gain",
            "as offload was slower",
            "offload was tried, and was slower; bluejay bench shows at which sizes it pays here",
            "on a communicator made past Bluejay",
            "Bluejay did not see the communicator being made; set BLUEJAY_THRESHOLD to offload on it by size",
            LEARNING,
            "the program ended before auto had learned whether offload pays; --mode always offloads from the first call");

    /** Trials leave a few calls on the host, for reasons that are no advice. */
    private static final int OFFLOADED_PER_NEGLIGIBLE_CALL = 10;

    /** Each group may have an obstacle of its own. */
    private static final int MOST_REASONS = 4;

    /**
     * Adds up the files that ranks leave as they exit. The lines are the files' names, such as {@code rank-0}, and their
     * contents, such as {@code 4 below threshold} or {@code staged 2 in place}. Any others are ignored.
     */
    public static Summary of(List<String> lines, int ranks) {
        long files = lines.stream().filter(line -> line.matches("rank-[0-9]+")).count();
        return new Summary(
                addUp(lines, OUTCOME),
                addUp(lines, DIRECT).getOrDefault("", 0L),
                addUp(lines, STAGED),
                addUp(lines, UNCACHED),
                addUp(lines, REDONE),
                addUp(lines, LOST),
                ranks - (int) files);
    }

    private static Map<String, Long> addUp(List<String> lines, Pattern countAndName) {
        Map<String, Long> calls = new TreeMap<>();
        lines.stream()
                .map(countAndName::matcher)
                .filter(Matcher::matches)
                .forEach(line -> calls.merge(line.group(2), Long.valueOf(line.group(1)), Long::sum));
        return calls;
    }

    public long offloaded() {
        return callsByOutcome.getOrDefault(OFFLOADED, 0L);
    }

    /** Empty if no offloaded call has succeeded, or the ranks' library knows of no routes. */
    public Optional<String> describeRoutes() {
        long stagedCalls =
                stagedCallsByReason.values().stream().mapToLong(Long::longValue).sum();
        if (directCalls + stagedCalls == 0) {
            return Optional.empty();
        }
        String reasons = commonestFirst(stagedCallsByReason)
                .limit(MOST_REASONS)
                .map(staged -> staged.getValue() + " " + staged.getKey())
                .collect(joining(", ", " (", stagedCallsByReason.size() > MOST_REASONS ? ", and more)" : ")"));
        return Optional.of(
                "routes: " + directCalls + " direct, " + stagedCalls + " staged" + (stagedCalls > 0 ? reasons : ""));
    }

    /** Why most of the calls that {@code auto} kept on the host stayed there. Learning counts only if nothing came of it. */
    public Optional<String> describeLesson() {
        boolean onlyLearned = offloaded() == 0
                && callsByOutcome.keySet().stream().filter(LESSONS::containsKey).allMatch(LEARNING::equals);
        return commonestFirst(callsByOutcome)
                .filter(outcome -> outcome.getValue() > offloaded() / OFFLOADED_PER_NEGLIGIBLE_CALL)
                .map(Map.Entry::getKey)
                .filter(outcome -> LESSONS.containsKey(outcome) && (onlyLearned || !outcome.equals(LEARNING)))
                .findFirst()
                .map(outcome -> (offloaded() > 0 ? "not all offloaded: " : "not offloaded: ") + LESSONS.get(outcome));
    }

    /** A line for each of the commonest causes. */
    public List<String> describeRedoneCalls() {
        return commonestFirst(redoneCallsByCause)
                .limit(MOST_REASONS)
                .map(redone -> "the host redid " + Plural.count(redone.getValue(), "call") + ": " + redone.getKey())
                .toList();
    }

    /** Why ranks gave up their servers. The rarest cause is that of the rank which saw the loss for itself. */
    Optional<String> findLoss() {
        return ranksByLoss.entrySet().stream().min(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }

    private static Stream<Map.Entry<String, Long>> commonestFirst(Map<String, Long> counts) {
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed());
    }

    /** What has kept a group from the direct route, such as a server out of reach. */
    public Optional<String> findObstacle() {
        return stagedCallsByReason.keySet().stream()
                .filter(reason -> reason.startsWith("since "))
                .map(reason -> reason.substring("since ".length()))
                .findFirst();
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
