package dev.bluejay.cluster.soak;

import static dev.bluejay.cluster.soak.FaultVerdict.seconds;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** One run in {@code auto} and its fault. The seed decides all about it, and consecutive seeds take turns of faults. */
final class Survival {
    /** How a run went that passed. */
    record Result(Fault fault, boolean learns, SurvivalVerdict.Ways before, long redone, Duration delay) {
        @Override
        public String toString() {
            return "after " + before.staged() + " staged and " + before.direct() + " direct calls, " + redone
                    + " redone, went on in " + seconds(delay);
        }
    }

    private static final List<String> ROUTES = List.of("auto", "staged", "direct");
    private static final int RUNS_PER_LEARNER = 5;
    private static final int MOST_LEAD_MS = 500;
    private static final int MOST_TAIL_MS = 500;

    /** A rank that learns, and has chosen the host, hears from its server only with each vote. */
    private static final Duration VOTING_INTERVAL = Duration.ofSeconds(1);

    private static final Duration OFFLOAD_TIMEOUT = Duration.ofMinutes(2);

    /** For a silent fault: the servers give up at the time-out, and a stopped one must then be killed. */
    private static final Duration SLACK = Duration.ofSeconds(5);

    private final Options options;
    private final long seed;
    private final RandomGenerator dice;
    private final Fault fault;
    private final String route;
    private final boolean learns;

    Survival(Options options, long seed) {
        this.options = options;
        this.seed = seed;
        dice = new SplittableRandom(seed);
        fault = options.faults().get(Math.floorMod(seed, options.faults().size()));
        route = ROUTES.get(dice.nextInt(ROUTES.size()));
        learns = Math.floorMod(seed, RUNS_PER_LEARNER) == 0;
    }

    ProcessBuilder launch(Path pipe) {
        ProcessBuilder builder = options.launchInAuto(pipe, seed);
        builder.environment().put("BLUEJAY_ROUTE", route);
        builder.environment().put("BLUEJAY_THRESHOLD", learns ? "" : "0");
        return builder;
    }

    Result play(LiveRun run, RunFollower follower) throws IOException, InterruptedException {
        SurvivalVerdict verdict = new SurvivalVerdict(follower.healthy(), options.ranks);
        follower.followUntil(verdict, follower.healthy()::allWork);
        awaitOffload(follower, verdict);
        Map<Integer, ProcessHandle> servers = run.findServers();
        if (servers.size() < 2) {
            throw new SoakFailure("--auto needs two servers on this machine, and found " + servers.size());
        }
        ProcessHandle victim = List.copyOf(servers.values()).get(dice.nextInt(servers.size()));
        follower.followFor(verdict, Duration.ofMillis(dice.nextInt(MOST_LEAD_MS)));
        awaitOffload(follower, verdict);
        // Ranks spend most of their time filling and checking buffers, so the fault waits until calls are under way.
        int postingRanks = 1 + dice.nextInt(options.ranks);
        follower.followUntil(verdict, () -> verdict.postingRanks() < postingRanks);
        follower.followUntil(verdict, () -> verdict.postingRanks() >= postingRanks);

        Duration promised = fault.promisedDelay(options.peerTimeout());
        verdict.onStrike(System.nanoTime(), fault.isSilent() ? promised.plus(SLACK) : promised);
        fault.inject(victim);
        if (learns) {
            follower.followFor(verdict, VOTING_INTERVAL.plus(fault.isSilent() ? promised : Duration.ZERO));
        }
        follower.followUntil(verdict, verdict::allHaveGoneOn);
        follower.followFor(verdict, Duration.ofMillis(dice.nextInt(MOST_TAIL_MS)));
        run.askToFinish();
        follower.awaitEnd(verdict);
        return new Result(fault, learns, verdict.beforeFault(), verdict.redone(), verdict.delay());
    }

    private static void awaitOffload(RunFollower follower, SurvivalVerdict verdict)
            throws IOException, InterruptedException {
        long endNs = System.nanoTime() + OFFLOAD_TIMEOUT.toNanos();
        follower.followUntil(verdict, () -> verdict.allOffload() || System.nanoTime() - endNs > 0);
        if (!verdict.allOffload()) {
            throw new SoakFailure("no round was offloaded in " + seconds(OFFLOAD_TIMEOUT));
        }
    }

    @Override
    public String toString() {
        return "seed " + seed + ", " + fault.title() + ", route " + route + (learns ? ", learning" : "");
    }
}
