package dev.bluejay.cli.run;

import dev.bluejay.cli.units.Plural;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What became of a run's calls, over all ranks.
 *
 * @param calls of each collective, in their order
 * @param uncachedRanksByCause those that register their buffers for each call
 * @param ranksByLoss those that gave up their servers, by the cause that they saw
 * @param silentRanks how many were killed, or never used Bluejay
 */
public record Summary(
        List<Calls> calls, Map<String, Long> uncachedRanksByCause, Map<String, Long> ranksByLoss, int silentRanks) {
    /**
     * Adds up the files that ranks leave as they exit. The lines are the files' names, such as {@code rank-0}, and their
     * contents, such as {@code 4 below threshold} or {@code broadcast direct 2}. Any others are ignored.
     */
    public static Summary of(List<String> lines, int ranks) {
        long files = lines.stream().filter(line -> line.matches("rank-[0-9]+")).count();
        Counts counts = new Counts(lines);
        return new Summary(
                Stream.of(Collective.values())
                        .map(collective -> Calls.of(collective, counts))
                        .toList(),
                counts.after("uncached ").byText(),
                counts.after("lost ").byText(),
                ranks - (int) files);
    }

    public Calls alltoalls() {
        return calls.getFirst();
    }

    /** The lines about alltoall, and then those about each other collective that was called. */
    public List<String> describe(boolean withLessons) {
        List<String> lines = new ArrayList<>();
        for (Calls some : calls) {
            some.describeRoutes().ifPresent(lines::add);
            if (some.collective() == Collective.ALLTOALL) {
                lines.add(toString());
            } else if (some.count() > 0) {
                lines.add(some.describeOutcomes(List.of()));
            }
            some.describeLesson().filter(_ -> withLessons).ifPresent(lines::add);
            lines.addAll(some.describeRedone());
        }
        return lines;
    }

    /** Why ranks gave up their servers. The rarest cause is that of the rank which saw the loss for itself. */
    Optional<String> findLoss() {
        return ranksByLoss.entrySet().stream().min(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }

    @Override
    public String toString() {
        return alltoalls()
                .describeOutcomes(
                        silentRanks > 0 ? List.of("no counts from " + Plural.count(silentRanks, "rank")) : List.of());
    }
}
