package dev.bluejay.cluster.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Follows one run of one client, and gives what it sees to a verdict. */
final class RunFollower {
    private static final Duration TICK = Duration.ofMillis(250);

    /** For processes to go once their launcher has. */
    private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(30);

    private final LiveRun run;
    private final HealthyVerdict healthy;
    private final Runnable onTick;
    private Map<Integer, ProcessHandle> servers = Map.of();
    private long tickedNs = System.nanoTime();

    RunFollower(LiveRun run, HealthyVerdict healthy, Runnable onTick) {
        this.run = run;
        this.healthy = healthy;
        this.onTick = onTick;
    }

    HealthyVerdict healthy() {
        return healthy;
    }

    /** Those on other machines are left out. */
    Map<Integer, ProcessHandle> processes(boolean ofServers) {
        return ofServers ? servers : run.findRanks();
    }

    /** Returns once every rank has ended a round. */
    void awaitStart() throws IOException, InterruptedException {
        followUntil(healthy, healthy::allWork);
        servers = run.findServers();
    }

    void followFor(Verdict verdict, Duration time) throws IOException, InterruptedException {
        long endNs = System.nanoTime() + time.toNanos();
        followUntil(verdict, () -> System.nanoTime() - endNs >= 0);
    }

    void awaitEnd(Verdict verdict) throws IOException, InterruptedException {
        followUntil(verdict, run::hasEnded);
        verdict.onExit(run.status());
        run.requireNothingLeft(EXIT_TIMEOUT);
    }

    void followUntil(Verdict verdict, BooleanSupplier done) throws IOException, InterruptedException {
        while (!done.getAsBoolean()) {
            if (run.hasEnded() && !done.getAsBoolean()) {
                throw new SoakFailure("the run ended early, with status " + run.status());
            }
            long nowNs = System.nanoTime();
            Optional<LiveRun.Line> line = run.poll();
            line.ifPresent(next -> verdict.onLine(next.text(), next.atNs()));
            if (nowNs - tickedNs >= TICK.toNanos()) {
                tickedNs = nowNs;
                // The run is not to blame for lines that the soak has been slow to take.
                verdict.onTime(line.map(LiveRun.Line::atNs).orElse(nowNs));
                servers.forEach(
                        (number, server) -> Footprint.of(server).ifPresent(sample -> healthy.onServer(number, sample)));
                onTick.run();
            }
        }
    }
}
