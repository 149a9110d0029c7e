package dev.bluejay.cluster.soak;

import static dev.bluejay.cluster.soak.FaultVerdict.seconds;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/** One fault, dealt to one run at a random moment of its work. */
final class FaultInjection {
    private static final Duration MOST_LEAD = Duration.ofSeconds(3);

    /** How much longer than the peer time-out a rank stays stopped. */
    private static final Duration OVERSTAY = Duration.ofSeconds(2);

    private static final Duration LEAST_SLACK = Duration.ofSeconds(3);

    private final Fault fault;
    private final Options options;
    private final Duration lead;
    private final int pick;
    private Duration slowest = Duration.ZERO;

    FaultInjection(Fault fault, Options options, RandomGenerator dice) {
        this.fault = fault;
        this.options = options;
        lead = Duration.ofMillis(dice.nextLong(MOST_LEAD.toMillis()));
        pick = dice.nextInt(Integer.MAX_VALUE);
    }

    /** How long the ranks should work if nothing ends them. */
    Duration working() {
        return fault == Fault.STOP_RANK ? lead.plus(stop()).plus(OVERSTAY) : Duration.ofHours(1);
    }

    /** Takes a run that has started to its end, and says how that went. */
    String deal(RunFollower follower, Work work) throws IOException, InterruptedException {
        follower.followFor(follower.healthy(), lead);
        Map<Integer, ProcessHandle> candidates = follower.processes(fault.hitsServer());
        if (candidates.isEmpty()) {
            throw new SoakFailure("--faults found no process of the run on this machine for " + fault.title());
        }
        int victim = List.copyOf(candidates.keySet()).get(pick % candidates.size());
        String title = fault.title() + " on " + fault.victim(victim);
        try {
            fault.inject(candidates.get(victim));
            return title + ": "
                    + (fault == Fault.STOP_RANK
                            ? survive(follower, candidates.get(victim))
                            : fail(follower, victim, work));
        } catch (SoakFailure failure) {
            throw new SoakFailure("after " + title + ", " + failure.getMessage());
        }
    }

    /** How long the last survivor took to end its calls, or zero if the fault was survived. */
    Duration slowest() {
        return slowest;
    }

    private String survive(RunFollower follower, ProcessHandle victim) throws IOException, InterruptedException {
        follower.healthy().forgiveSilenceUntil(System.nanoTime() + stop().toNanos());
        follower.followFor(follower.healthy(), stop());
        Fault.signal("CONT", victim);
        follower.awaitEnd(follower.healthy());
        return "no error in " + seconds(stop()) + " or after";
    }

    private String fail(RunFollower follower, int victim, Work work) throws IOException, InterruptedException {
        Duration promised = fault.promisedDelay(options.peerTimeout());
        Duration slack = slack(follower.healthy());
        FaultVerdict verdict =
                new FaultVerdict(fault, victim, options.ranks, work, System.nanoTime(), promised.plus(slack));
        follower.awaitEnd(verdict);
        slowest = verdict.slowest();
        return "all survivors had the cause in " + seconds(slowest) + " (" + seconds(promised) + " promised, and "
                + seconds(slack) + " of slack)";
    }

    /**
     * What a survivor is given beyond the promise. It may be resting or verifying when the fault comes, and calls that
     * have their tickets still move their data. The run so far says how long that takes on this machine.
     */
    private static Duration slack(HealthyVerdict healthy) {
        return LEAST_SLACK
                .plus(healthy.longestRound().multipliedBy(2))
                .plus(healthy.startUp().dividedBy(4));
    }

    private Duration stop() {
        return options.peerTimeout().plus(OVERSTAY);
    }
}
