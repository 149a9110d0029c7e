package dev.bluejay.cli.bench;

import static dev.bluejay.cli.bench.Quartiles.decimal;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * How {@code auto} did in one case. A speed is the host MPI's time for a call over Bluejay's, in the same run.
 *
 * @param calls of the whole loop
 * @param offloadedShare of the calls after the first 40
 * @param route of those; empty if none was offloaded
 * @param alwaysSpeed null if it was not measured
 * @param gainKept the settled speed's excess over 1, as a share of that of {@code always}; null unless that gains
 */
record SweepRow(
        Habit habit,
        long blockBytes,
        long calls,
        BigDecimal hostUs,
        BigDecimal wholeSpeed,
        BigDecimal learnedSpeed,
        BigDecimal offloadedShare,
        String route,
        BigDecimal settledSpeed,
        @Nullable BigDecimal alwaysSpeed,
        String alwaysRoute,
        @Nullable BigDecimal gainKept) {
    /** A share of a smaller gain would be mostly noise. */
    private static final double LEAST_GAIN = 0.05;

    static SweepRow of(Loop whole, Loop learned, Loop settled, @Nullable Loop always) {
        double gain = always == null ? 0 : always.speed() - 1;
        return new SweepRow(
                whole.subject().habit(),
                whole.subject().blockBytes(),
                whole.calls(),
                decimal(whole.hostUs()),
                decimal(whole.speed()),
                decimal(learned.speed()),
                decimal(learned.offloadedShare()),
                learned.route(),
                decimal(settled.speed()),
                always == null ? null : decimal(always.speed()),
                always == null ? "" : always.route(),
                gain < LEAST_GAIN ? null : decimal((settled.speed() - 1) / gain));
    }
}
