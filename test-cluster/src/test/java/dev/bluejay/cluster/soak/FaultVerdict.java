package dev.bluejay.cluster.soak;

import java.time.Duration;
import java.util.BitSet;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Judges a run after a fault that must end it. */
final class FaultVerdict implements Verdict {
    private static final String FIRST_LOSS = "bluejay: the first loss was ";
    private static final Pattern NAMED_RANK = Pattern.compile("rank (\\d+) ");

    /**
     * Warnings and mpirun's banners are to be expected now, but no crash. The exception is mpirun, alone on the switch:
     * it may crash when it is ended while it cannot reach a node.
     */
    static final Pattern CRASH = Pattern.compile("Exception in thread|^\\s+at \\S+\\(| needs .* \\(errno"
            + "|fatal error has been detected|^(?!\\[switch:).*Process received signal");

    private final Fault fault;
    private final int victim;
    private final Work work;
    private final long struckNs;
    private final Duration deadline;
    private final BitSet unaware = new BitSet();
    private final BitSet failed = new BitSet();
    private Duration slowest = Duration.ZERO;
    private boolean rootCauseGiven;
    private String firstLoss = "nothing";

    /** Every survivor must have ended all its calls by the deadline, which counts from the strike. */
    FaultVerdict(Fault fault, int victim, int ranks, Work work, long struckNs, Duration deadline) {
        this.fault = fault;
        this.victim = victim;
        this.work = work;
        this.struckNs = struckNs;
        this.deadline = deadline;
        unaware.set(0, ranks);
        if (!fault.hitsServer()) {
            unaware.clear(victim);
        }
    }

    @Override
    public void onReport(RankReport report, long nowNs) {
        switch (report.kind()) {
            case ROUND -> work.addRound(report.numbers());
            case POSTING, WAYS, HOLDS -> {}
            case FAILED -> onFailure(report);
            case STOPPED -> {
                onFailure(report);
                onTime(nowNs);
                unaware.clear(report.rank());
                slowest = Duration.ofNanos(nowNs - struckNs);
            }
            case WRONG -> throw new SoakFailure("rank " + report.rank() + " found a wrong result: " + report.text());
            case FINISHED -> throw new SoakFailure("rank " + report.rank() + " finished as if nothing had happened");
        }
    }

    @Override
    public void onLog(String line) {
        if (line.startsWith(FIRST_LOSS)) {
            firstLoss = line.substring(FIRST_LOSS.length());
        } else if (CRASH.matcher(line).find()) {
            throw new SoakFailure("the run logged: " + line);
        }
    }

    @Override
    public void onTime(long nowNs) {
        Duration elapsed = Duration.ofNanos(nowNs - struckNs);
        if (!unaware.isEmpty() && elapsed.compareTo(deadline) > 0) {
            throw new SoakFailure("ranks " + unaware + " still waited " + seconds(deadline) + " after the fault");
        }
        if (elapsed.compareTo(deadline.plus(HealthyVerdict.HANG_TIMEOUT)) > 0) {
            throw new SoakFailure("a hang: the run has not ended " + seconds(elapsed) + " after the fault");
        }
    }

    @Override
    public void onExit(int status) {
        if (!unaware.isEmpty()) {
            throw new SoakFailure("ranks " + unaware + " ended without an error from their calls");
        }
        if (!rootCauseGiven) {
            throw new SoakFailure("no rank was told '" + fault.rootCause(victim) + "'");
        }
        if (!firstLoss.startsWith(fault.victim(victim) + ":")) {
            throw new SoakFailure("as its first loss the run named " + firstLoss);
        }
        if (status == 0) {
            throw new SoakFailure("the run ended with status 0");
        }
    }

    /** How long the last survivor took to end its calls. */
    Duration slowest() {
        return slowest;
    }

    static String seconds(Duration time) {
        return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }

    private void onFailure(RankReport report) {
        String cause = report.text();
        if (!fault.cause(victim).matcher(cause).find() && !blamesSurvivorThatLeft(cause)) {
            throw new SoakFailure("a call of rank " + report.rank() + " failed with another cause: " + cause);
        }
        rootCauseGiven |= fault.rootCause(victim).matcher(cause).find();
        failed.set(report.rank());
    }

    /** A survivor says what it saw before it exits, and its exit then fails the groups that it was in. */
    private boolean blamesSurvivorThatLeft(String cause) {
        Matcher named = NAMED_RANK.matcher(cause);
        return named.find() && failed.get(Integer.parseInt(named.group(1)));
    }
}
