package dev.bluejay.cli.run;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.units.Plural;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What became of a run's calls of one collective, over all ranks. Each start of a persistent request is a call.
 *
 * @param stagedByReason those that succeeded, as are the direct ones
 */
public record Calls(
        Collective collective,
        Map<String, Long> byOutcome,
        long direct,
        Map<String, Long> stagedByReason,
        Map<String, Long> redoneByCause) {
    private static final String OFFLOADED = "offloaded";
    private static final String LEARNING = "while learning";

    /** For each outcome of learning, what a user can do about it. %s stands for the non-blocking call. */
    private static final Map<String, String> LESSONS = Map.of(
            "as the program waits at once",
            "the program waits at once; put work between %s and its wait",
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

    static Calls of(Collective collective, Counts all) {
        Counts own = all.after(prefixOf(collective));
        return new Calls(
                collective,
                own.byText(),
                own.after("direct ").sum(),
                own.after("staged ").byText(),
                own.after("redone ").byText());
    }

    /** A line that names no collective is about alltoall, in the ranks' files and in the summary. */
    private static String prefixOf(Collective collective) {
        return collective == Collective.ALLTOALL ? "" : collective.label() + " ";
    }

    long count() {
        return sum(byOutcome);
    }

    public long offloaded() {
        return byOutcome.getOrDefault(OFFLOADED, 0L);
    }

    /** How many were offloaded, and why the others were not. The remarks join those reasons. */
    String describeOutcomes(List<String> remarks) {
        Stream<String> reasons = byOutcome.entrySet().stream()
                .filter(outcome -> !outcome.getKey().equals(OFFLOADED))
                .map(outcome -> outcome.getValue() + " " + outcome.getKey());
        String rest = Stream.concat(reasons, remarks.stream()).collect(joining(", "));
        return "offloaded " + offloaded() + " of " + count() + " " + collective.label() + " calls"
                + (rest.isEmpty() ? "" : " (" + rest + ")");
    }

    /** Empty if no offloaded call has succeeded, or the ranks' library knows of no routes. */
    Optional<String> describeRoutes() {
        long staged = sum(stagedByReason);
        if (direct + staged == 0) {
            return Optional.empty();
        }
        String reasons = commonestFirst(stagedByReason)
                .limit(MOST_REASONS)
                .map(reason -> reason.getValue() + " " + reason.getKey())
                .collect(joining(", ", " (", stagedByReason.size() > MOST_REASONS ? ", and more)" : ")"));
        return Optional.of(prefixOf(collective) + "routes: " + direct + " direct, " + staged + " staged"
                + (staged > 0 ? reasons : ""));
    }

    /** Why most of the calls that {@code auto} kept on the host stayed there. Learning counts only if nothing came of it. */
    Optional<String> describeLesson() {
        boolean onlyLearned = offloaded() == 0
                && byOutcome.keySet().stream().filter(LESSONS::containsKey).allMatch(LEARNING::equals);
        String subject = prefixOf(collective) + (offloaded() > 0 ? "not all offloaded: " : "not offloaded: ");
        return commonestFirst(byOutcome)
                .filter(outcome -> outcome.getValue() > offloaded() / OFFLOADED_PER_NEGLIGIBLE_CALL)
                .map(Map.Entry::getKey)
                .filter(outcome -> onlyLearned || !outcome.equals(LEARNING))
                .flatMap(outcome -> Stream.ofNullable(LESSONS.get(outcome)))
                .findFirst()
                .map(lesson -> subject + lesson.replace("%s", collective.nonblockingCall()));
    }

    /** A line for each of the commonest causes. */
    List<String> describeRedone() {
        String noun = prefixOf(collective) + "call";
        return commonestFirst(redoneByCause)
                .limit(MOST_REASONS)
                .map(redone -> "the host redid " + Plural.count(redone.getValue(), noun) + ": " + redone.getKey())
                .toList();
    }

    /** What has kept a group from the direct route, such as a server out of reach. */
    public Optional<String> findObstacle() {
        return stagedByReason.keySet().stream()
                .filter(reason -> reason.startsWith("since "))
                .map(reason -> reason.substring("since ".length()))
                .findFirst();
    }

    private static long sum(Map<String, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    private static Stream<Map.Entry<String, Long>> commonestFirst(Map<String, Long> counts) {
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed());
    }
}
