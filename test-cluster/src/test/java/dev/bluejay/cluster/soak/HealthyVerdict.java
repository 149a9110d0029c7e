package dev.bluejay.cluster.soak;

import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Judges a run that should be healthy. */
final class HealthyVerdict implements Verdict {
    /** These hold for JVMs under emulation, and let a server first log whom a job has been waiting for. */
    static final Duration START_TIMEOUT = Duration.ofMinutes(10);

    static final Duration HANG_TIMEOUT = Duration.ofMinutes(2);

    /** The launcher's notes, what servers say with --verbose, and a race in mpirun that harms nothing. */
    private static final Pattern HARMLESS =
            Pattern.compile("bluejay: (\\w+ )?routes: .*|bluejay: (?!.*(fail|lost|loss|cannot|ignoring)).*"
                    + "|bluejay server \\S+ (INFO|DEBUG) .*|.*plm:rsh: Warning: setpgid.*|\\s*");

    private final Work work;
    private final Trends trends;
    private final long callsBefore;
    private final long launchedNs;
    private final long[] heardNs;
    private final BitSet working = new BitSet();
    private final BitSet finished = new BitSet();
    private final CallCounts summary = new CallCounts();
    private long startUpNs;
    private long longestRoundNs;

    HealthyVerdict(int ranks, Work work, Trends trends, long nowNs) {
        this.work = work;
        this.trends = trends;
        callsBefore = work.calls();
        launchedNs = nowNs;
        heardNs = new long[ranks];
        Arrays.fill(heardNs, nowNs);
    }

    @Override
    public void onReport(RankReport report, long nowNs) {
        int rank = report.rank();
        switch (report.kind()) {
            case ROUND -> {
                work.addRound(report.numbers());
                if (working.get(rank)) {
                    longestRoundNs = Math.max(longestRoundNs, nowNs - heardNs[rank]);
                } else {
                    startUpNs = nowNs - launchedNs;
                }
                if (working.isEmpty()) {
                    // The start is over, and however long it took does not count against the other ranks.
                    forgiveSilenceUntil(nowNs);
                }
                working.set(rank);
                heardNs[rank] = Math.max(heardNs[rank], nowNs);
            }
            case POSTING, WAYS -> {}
            case HOLDS -> trends.add("rank " + rank, Footprint.from(report.numbers()));
            case FAILED, STOPPED -> throw new SoakFailure("a call of rank " + rank + " failed: " + report.text());
            case WRONG -> throw new SoakFailure("rank " + rank + " found a wrong result: " + report.text());
            case FINISHED -> finished.set(rank);
        }
    }

    @Override
    public void onLog(String line) {
        if (!summary.tryAdd(line) && !HARMLESS.matcher(line).matches()) {
            throw new SoakFailure("the run logged: " + line);
        }
    }

    @Override
    public void onTime(long nowNs) {
        Duration timeout = working.isEmpty() ? START_TIMEOUT : HANG_TIMEOUT;
        List<Integer> silent = IntStream.range(0, heardNs.length)
                .filter(rank -> nowNs - heardNs[rank] > timeout.toNanos())
                .boxed()
                .toList();
        if (!silent.isEmpty()) {
            String what = isOver()
                    ? "the ranks have finished, but the run has not ended"
                    : "ranks " + silent + " have ended no round";
            throw new SoakFailure("a hang: " + what + " in " + timeout.toSeconds() + " s");
        }
    }

    @Override
    public void onExit(int status) {
        requireSuccess(status);
        long calls = verifiedCalls();
        if (!summary.are(calls, calls)) {
            throw new SoakFailure("the ranks verified " + calls + " calls, but the run said " + summary);
        }
    }

    void requireSuccess(int status) {
        if (status != 0 || !isOver()) {
            throw new SoakFailure("the run ended with status " + status + ", and " + finished.cardinality() + " of "
                    + heardNs.length + " ranks finished");
        }
    }

    long verifiedCalls() {
        return work.calls() - callsBefore;
    }

    /** A server lets go of what it holds as its ranks finish. */
    void onServer(int server, Footprint sample) {
        if (finished.isEmpty()) {
            trends.add("server " + server, sample);
        }
    }

    void forgiveSilenceUntil(long endNs) {
        Arrays.fill(heardNs, endNs);
    }

    boolean allWork() {
        return working.cardinality() == heardNs.length;
    }

    /** From the launch to the end of the first round. */
    Duration startUp() {
        return Duration.ofNanos(startUpNs);
    }

    /** With the rest before it, if any. */
    Duration longestRound() {
        return Duration.ofNanos(longestRoundNs);
    }

    private boolean isOver() {
        return finished.cardinality() == heardNs.length;
    }
}
