package dev.bluejay.cluster.soak;

import static dev.bluejay.cluster.soak.FaultVerdict.seconds;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/** Judges a run in {@code auto}, whose ranks must notice nothing of a fault but a pause. */
final class SurvivalVerdict implements Verdict {
    private static final Pattern TRACE_OF_LOSS = Pattern.compile("\\d+ (after a loss|redone by the host)");
    private static final Pattern WARNING = Pattern.compile("bluejay: the host's MPI took over: .+");

    /** Calls, counted on each rank. */
    record Ways(long staged, long direct, long redone) {
        static final Ways NONE = new Ways(0, 0, 0);

        Ways plus(Ways other) {
            return new Ways(staged + other.staged, direct + other.direct, redone + other.redone);
        }

        long offloaded() {
            return staged + direct;
        }
    }

    private final HealthyVerdict healthy;
    private final long[] heardNs;
    private final BitSet offloading = new BitSet();
    private final BitSet posting = new BitSet();
    private final BitSet goneOn = new BitSet();
    private final List<String> warnings = new ArrayList<>();
    private final CallCounts summary = new CallCounts();
    private Ways before = Ways.NONE;
    private Ways after = Ways.NONE;
    private boolean struck;
    private long struckNs;
    private Duration patience = Duration.ZERO;
    private long delayNs;

    SurvivalVerdict(HealthyVerdict healthy, int ranks) {
        this.healthy = healthy;
        heardNs = new long[ranks];
    }

    /** Every rank must have gone on within the patience, and never stand still for longer. */
    void onStrike(long nowNs, Duration patience) {
        struck = true;
        struckNs = nowNs;
        this.patience = patience;
        Arrays.fill(heardNs, nowNs);
    }

    @Override
    public void onReport(RankReport report, long nowNs) {
        healthy.onReport(report, nowNs);
        if (report.kind() == RankReport.Kind.POSTING) {
            posting.set(report.rank());
        } else if (report.kind() == RankReport.Kind.WAYS) {
            posting.clear(report.rank());
            long[] numbers = report.numbers();
            onRound(report.rank(), new Ways(numbers[0], numbers[1], numbers[2]), nowNs);
        }
    }

    private void onRound(int rank, Ways ways, long nowNs) {
        if (!struck || nowNs - struckNs < 0) {
            if (ways.redone > 0) {
                throw new SoakFailure("rank " + rank + " had to redo a call before the fault");
            }
            before = before.plus(ways);
            offloading.set(rank, ways.offloaded() > 0);
            return;
        }
        after = after.plus(ways);
        // A rank that learns may have chosen the host, and stand still only later, for the result of a vote.
        if (!goneOn.get(rank) || nowNs - heardNs[rank] > delayNs) {
            delayNs = Math.max(delayNs, nowNs - struckNs);
        }
        goneOn.set(rank, ways.offloaded() == 0 || ways.redone > 0);
        heardNs[rank] = nowNs;
    }

    @Override
    public void onLog(String line) {
        if (!struck) {
            healthy.onLog(line);
        } else if (FaultVerdict.CRASH.matcher(line).find()) {
            throw new SoakFailure("the run logged: " + line);
        } else if (!summary.tryAdd(line) && WARNING.matcher(line).matches()) {
            warnings.add(line);
        }
    }

    @Override
    public void onTime(long nowNs) {
        healthy.onTime(nowNs);
        if (struck && !allHaveGoneOn() && nowNs - struckNs > patience.toNanos()) {
            throw new SoakFailure("only ranks " + goneOn + " had gone on " + seconds(patience) + " after the fault");
        }
    }

    @Override
    public void onExit(int status) {
        healthy.requireSuccess(status);
        long offloaded = before.plus(after).offloaded();
        if (!summary.are(offloaded, healthy.verifiedCalls())) {
            throw new SoakFailure("the ranks offloaded " + offloaded + " of " + healthy.verifiedCalls()
                    + " calls, but the run said " + summary);
        }
        if (!TRACE_OF_LOSS.matcher(summary.toString()).find()) {
            throw new SoakFailure("the fault has left no trace in " + summary);
        }
        if (warnings.size() != 1) {
            throw new SoakFailure("the run should warn once, but said " + warnings);
        }
        if (delay().compareTo(patience) > 0) {
            throw new SoakFailure("the program went on only " + seconds(delay()) + " after the fault");
        }
    }

    /** Whether the servers finished a call in each rank's last round before the fault. */
    boolean allOffload() {
        return offloading.cardinality() == heardNs.length;
    }

    /** How many ranks have begun to post a round's calls, and not yet checked them. */
    int postingRanks() {
        return posting.cardinality();
    }

    /** Whether each rank's last round has done without the servers. */
    boolean allHaveGoneOn() {
        return goneOn.cardinality() == heardNs.length;
    }

    /** From the fault until the last rank had ended a round without the servers. */
    Duration delay() {
        return Duration.ofNanos(delayNs);
    }

    Ways beforeFault() {
        return before;
    }

    long redone() {
        return after.redone;
    }
}
