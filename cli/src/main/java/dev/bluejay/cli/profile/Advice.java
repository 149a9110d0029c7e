package dev.bluejay.cli.profile;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.run.Collective;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a user could change, for the calls that take enough of the run to matter. */
record Advice(List<RankProfile> ranks, List<Row> rows, long runNs) {
    private static final double MATTERS = 0.01;
    private static final int MOST_SITES = 3;

    List<String> sentences() {
        return Stream.of(
                        about(
                                Row.Habit.BLOCKS,
                                "Blocking calls",
                                "Use the non-blocking form, and put work that needs neither buffer between the post and the wait."),
                        about(
                                Row.Habit.WAITS_AT_ONCE,
                                "Calls that are waited on at once",
                                "Put work that needs neither buffer between the post and the wait."),
                        aboutImbalance(),
                        aboutRoots())
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<String> about(Row.Habit habit, String subject, String remedy) {
        List<Row> found = rows.stream().filter(row -> row.habit() == habit).toList();
        long exposedNs = found.stream().mapToLong(Row::exposedNs).sum();
        if (exposedNs < MATTERS * runNs) {
            return Optional.empty();
        }
        List<String> sites = found.stream().map(Row::site).distinct().toList();
        String where = sites.stream()
                .limit(MOST_SITES)
                .collect(joining(", ", " (", sites.size() > MOST_SITES ? ", and more). " : "). "));
        return Optional.of(subject + " take " + Profile.percent(exposedNs, runNs) + " of the run" + where + remedy);
    }

    /** Waiting for a late rank is exposed time too, and only the late rank's own can be saved. */
    private Optional<String> aboutImbalance() {
        Predicate<Collective> needsAll = collective -> collective != Collective.BROADCAST;
        String subject = rows.stream()
                .map(Row::collective)
                .filter(needsAll)
                .distinct()
                .sorted()
                .map(collective -> collective.label() + "s")
                .collect(joining(" and "));
        return findOutlyingShare(needsAll)
                .map(share -> "One rank spends only " + share + " of the run in "
                        + subject
                        + ". If the others are waiting for it, offload can save no more than that: balance the work.");
    }

    /** A root need wait for nobody, so its short time is no sign that it is late, and no bound on the gain. */
    private Optional<String> aboutRoots() {
        return findOutlyingShare(Collective.BROADCAST::equals)
                .map(
                        share -> "One rank spends only " + share + " of the run in broadcasts, as a root may. The"
                                + " estimate includes any time that the others wait for a late root, which offload cannot save.");
    }

    /** The least share of the run that a rank spends in those calls, if it is far below the mean. */
    private Optional<String> findOutlyingShare(Predicate<Collective> counted) {
        LongSummaryStatistics exposedNs = ranks.stream()
                .map(rank -> rank.total(counted))
                .filter(total -> total.calls() > 0)
                .mapToLong(Tally::exposedNs)
                .summaryStatistics();
        if (exposedNs.getAverage() < MATTERS * runNs || exposedNs.getMin() > exposedNs.getAverage() / 2) {
            return Optional.empty();
        }
        return Optional.of(Profile.percent(exposedNs.getMin(), runNs));
    }
}
