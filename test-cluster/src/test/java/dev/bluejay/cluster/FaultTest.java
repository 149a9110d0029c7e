package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Faults;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Real processes that are killed, stopped or cut off while they exchange. Ranks 0 and 1 are on node 0, and 2 on node 1.
 */
class FaultTest {
    private static final Duration AFTER_A_KILL = Duration.ofSeconds(5);
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(5);

    abstract static class OnEveryTransport {
        private final String transport;
        private final String route;

        OnEveryTransport(String transport, String route) {
            this.route = route;
            this.transport = transport;
        }

        private Launch launch() {
            return on(transport).options("--route", route);
        }

        @Test
        void failsThePeersOfAKilledRank() {
            Result result = run(launch(), "killRank");

            assertRankKilled(result);
            assertThat(result.routes()).containsPattern("[1-9]\\d* " + route);
        }

        @Test
        void failsEveryRankWhenAServerIsKilled() {
            assertServerKilled(run(launch(), "killServer"));
        }

        @Test
        @Tag("long")
        void tellsItsRanksWhyATerminatedServerGoes() {
            Result result = run(launch(), "terminateServer");

            assertSaw(result, 2, AFTER_A_KILL, "server 1 was told to terminate");
            assertSaw(result, 0, AFTER_A_KILL, "server");
            result.assertFirstLoss("server 1: ");
        }

        @Test
        @Tag("long")
        void waitsForAStoppedRank() {
            run(impatient(launch()), "stopRank").assertAllOffloaded();
        }

        /** What rank 2 saw cannot be heard, since its output took the same link. */
        @Test
        void noticesANodeThatIsCutOff() {
            Launch.assumeUserNamespaces();
            Result result = run(impatient(launch()).options("--link", "unshaped"), "cutNodeLink");

            assertSaw(result, 0, PEER_TIMEOUT, "server 1 was lost");
            assertSaw(result, 1, PEER_TIMEOUT, "server 1 was lost");
            result.assertFirstLoss("server 1: ");
        }
    }

    @Nested
    class OnLocal extends OnEveryTransport {
        OnLocal() {
            super("local", "staged");
        }
    }

    @Nested
    @Tag("long")
    class OnOfi extends OnEveryTransport {
        OnOfi() {
            super("ofi", "staged");
        }
    }

    @Nested
    @Tag("long")
    class OnTheDirectRoute extends OnEveryTransport {
        OnTheDirectRoute() {
            super("ofi", "direct");
        }
    }

    /** Rank 2 can no longer reach server 0, though it and its own server reach all else. */
    @Test
    void failsEveryRankWithTheCauseWhenAHostIsCutOffFromAnotherNodesDpu() {
        Launch.assumeUserNamespaces();
        Result result =
                run(impatient(on("ofi")).options("--link", "unshaped", "--dpu-link", "unshaped"), "cutDataLane");

        for (int rank = 0; rank < 3; rank++) {
            assertSaw(result, rank, PEER_TIMEOUT.plusSeconds(1), "its data lane to server 0 failed");
        }
        result.assertDirect().assertFirstLoss("rank 2: ");
    }

    @Test
    @Tag("long")
    void givesUpOnAServerThatHasFrozen() {
        Result result = run(impatient(on("local")), "freezeServer");

        assertSaw(result, 0, PEER_TIMEOUT, "server 1 was lost");
        result.assertFirstLoss("server 1: ");
    }

    @Test
    @Tag("long")
    void noticesAtBothEndsAHostThatIsCutOffFromItsServer() {
        Launch.assumeUserNamespaces();
        Result result = run(impatient(on("ofi")).options("--host-link", "unshaped"), "cutHostLink");

        assertSaw(result, 0, PEER_TIMEOUT, "rank 2 was lost");
        assertSaw(result, 2, PEER_TIMEOUT, "the server at");
        result.assertFirstLoss("rank 2: ");
    }

    static void assertRankKilled(Result result) {
        assertSaw(result, 0, AFTER_A_KILL, "rank 2 was lost");
        assertSaw(result, 1, AFTER_A_KILL, "rank 2 was lost");
        result.assertFirstLoss("rank 2: ");
    }

    static void assertServerKilled(Result result) {
        for (int rank = 0; rank < 3; rank++) {
            assertSaw(result, rank, AFTER_A_KILL, "the server at");
        }
        result.assertFirstLoss("server 1: it was ended by signal 9");
    }

    private static void assertSaw(Result result, int rank, Duration within, String cause) {
        Matcher line =
                Pattern.compile("rank " + rank + " saw after (\\d+) ms: (.*)").matcher(result.out());
        assertThat(line.find()).as("an error on rank %d in %s", rank, result).isTrue();
        System.out.println(line.group());
        assertThat(line.group(2)).as("%s", result).contains(cause);
        assertThat(Duration.ofMillis(Long.parseLong(line.group(1))))
                .as("%s", result)
                .isLessThanOrEqualTo(within);
    }

    /** Without recovery, mpirun would end the other ranks before they could say what they saw. */
    static Launch survivors() {
        return Launch.of(3, 2)
                .options("--lanes", "2", "--staging", "16MiB")
                .env("OMPI_MCA_orte_enable_recovery", "1")
                .env("OMPI_MCA_orte_allowed_exit_without_sync", "1");
    }

    private static Launch on(String transport) {
        return survivors().options("--transport", transport);
    }

    private static Launch impatient(Launch launch) {
        return launch.options("--peer-timeout", "" + PEER_TIMEOUT.toSeconds());
    }

    /** Also checks that the run leaves no process behind. */
    private static Result run(Launch launch, String fault) {
        try (Running run = launch.java(Faults.class, fault).start()) {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> run.descendantsWith(fault).size() >= 3
                            || !run.handle().isAlive());
            List<ProcessHandle> processes = run.handle().descendants().toList();
            Result result = run.finish("");
            await().untilAsserted(() -> assertThat(processes).noneMatch(FaultTest::isRunning));
            return result;
        }
    }

    /** One that nobody has reaped yet has no command any more. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
