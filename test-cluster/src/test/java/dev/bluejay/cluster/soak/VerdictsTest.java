package dev.bluejay.cluster.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.function.IntFunction;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A soak that cannot fail proves nothing. A script is lines with a bar between them, and a number is a wait in seconds.
 */
class VerdictsTest {
    private static final String WORK = "soak 0 round 2 64 10|soak 1 round 2 64 12|";
    private static final String END = "soak 0 finished|soak 1 finished|bluejay: offloaded 4 of 4 alltoall calls";
    private static final String STOPS = "soak 0 stopped rank 2 was lost: gone|soak 1 stopped rank 2 was lost: gone|";
    private static final String NAMED = "bluejay: the first loss was rank 2: gone";

    private static final String GO_ON = "soak 0 round 3 8|soak 0 ways 0 0 1|soak 1 round 3 8|soak 1 ways 0 0 1|";
    private static final String WARNED = "bluejay: the host's MPI took over: server 1 is gone|";
    private static final String FINISH = "soak 0 finished|soak 1 finished|bluejay: offloaded ";
    private static final String SURVIVED = FINISH + "4 of 10 alltoall calls (4 after a loss, 2 redone by the host)";

    @Test
    void passesAHealthyRunOnASlowMachine() {
        Work work = new Work();
        String start = "bluejay: 2 ranks on 2 nodes|300|soak 0 round 2 64 10|1|soak 1 round 2 64 12|";

        play(new HealthyVerdict(2, work, new Trends(), 0), start + "100|" + END, 0);

        assertThat(work.calls()).isEqualTo(4);
        assertThat(work.latencies()).contains("median 10,", "most 12");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                WORK + "soak 1 wrong a block; 0; rank 1 found a wrong result",
                WORK + "soak 1 failed sizes disagree; 0; a call of rank 1 failed",
                WORK + "bluejay server 10:00:00.000 WARN rank 1 was lost; 0; the run logged",
                WORK + "bluejay: the servers failed; 0; the run logged",
                WORK + "Segmentation fault; 0; the run logged",
                "700; 0; a hang",
                WORK + "100|soak 0 round 1 8|30; 0; a hang: ranks [1]",
                WORK + END + "|130; 0; the run has not ended",
                WORK + END + "; 1; status 1",
                WORK + "soak 0 finished; 0; 1 of 2 ranks finished",
                WORK + WORK + END + "; 0; verified 8 calls",
                WORK + "soak 0 finished|soak 1 finished|bluejay: offloaded 3 of 4 alltoall calls; 0; offloaded 3 of 4",
                WORK + END + "|bluejay: offloaded 2 of 2 broadcast calls; 0; verified 4 calls"
            })
    void failsAnUnhealthyRun(String script, int status, String reason) {
        assertFails(() -> play(new HealthyVerdict(2, new Work(), new Trends(), 0), script, status), reason);
    }

    @Test
    void passesSurvivorsThatGetTheCauseInTime() {
        FaultVerdict verdict = afterKillingRank2();

        play(verdict, "soak 0 stopped rank 2 was lost|4|soak 1 failed rank 0 has finished|" + STOPS + NAMED, 1);

        assertThat(verdict.slowest()).hasSeconds(4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "soak 0 stopped rank 2 was lost|6; 1; ranks {1} still waited",
                "soak 0 stopped rank 2 was lost|" + NAMED + "; 1; ranks {1} ended without an error",
                "soak 0 failed rank 1 was lost; 1; another cause",
                "soak 0 wrong a block; 1; a wrong result",
                "soak 0 finished; 1; as if nothing had happened",
                "Exception in thread main; 1; the run logged",
                STOPS + "200; 1; the run has not ended",
                STOPS + "; 1; the run named nothing",
                STOPS + "bluejay: the first loss was rank 0: gone; 1; the run named rank 0",
                STOPS + NAMED + "; 0; status 0"
            })
    void failsABrokenPromise(String script, int status, String reason) {
        assertFails(() -> play(afterKillingRank2(), script, status), reason);
    }

    @Test
    void passesAProgramThatGoesOnInTime() {
        SurvivalVerdict verdict = afterKillingAServerInAuto();

        play(verdict, "2|" + GO_ON + WARNED + SURVIVED, 0);

        assertThat(verdict.delay()).hasSeconds(2);
        assertThat(verdict.redone()).isEqualTo(2);
        assertThat(verdict.beforeFault()).isEqualTo(new SurvivalVerdict.Ways(1, 3, 0));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "soak 0 ways 0 0 1|6; 0; only ranks {0} had gone on",
                "soak 0 ways 1 0 0|soak 1 ways 0 1 0|6; 0; only ranks {} had gone on",
                GO_ON + "6|soak 0 ways 0 0 0|" + WARNED + SURVIVED + "; 0; went on only 6.0 s after",
                "soak 0 failed the server was lost; 0; a call of rank 0 failed",
                "soak 0 wrong a block; 0; a wrong result",
                "Exception in thread main; 0; the run logged",
                GO_ON + "200; 0; a hang",
                GO_ON + WARNED + SURVIVED + "; 1; status 1",
                GO_ON + SURVIVED + "; 0; should warn once",
                GO_ON + WARNED + WARNED + SURVIVED + "; 0; should warn once",
                GO_ON + WARNED + FINISH + "6 of 10 alltoall calls (4 after a loss); 0; offloaded 4 of 10",
                GO_ON + WARNED + FINISH + "4 of 10 alltoall calls (6 while learning); 0; left no trace"
            })
    void failsAProgramThatDoesNotSurvive(String script, int status, String reason) {
        assertFails(() -> play(afterKillingAServerInAuto(), script, status), reason);
    }

    @Test
    void failsGrowthOfEachKind() {
        assertFails(() -> judge(i -> new Footprint(i * (400L << 10), 0, 9)), "16 resident MiB");
        assertFails(() -> judge(i -> new Footprint(1, i * (200L << 10), 9)), "8 pinned MiB");
        assertFails(() -> judge(i -> new Footprint(1, 0, i / 8)), "4 descriptors");
    }

    @Test
    void passesAWarmUpAndSpikes() {
        assertThatCode(() -> judge(i -> new Footprint((long) Math.min(i, 30) << 30, i % 7 == 0 ? i << 20 : 0, 9)))
                .doesNotThrowAnyException();
    }

    private static void judge(IntFunction<Footprint> sample) {
        Trends trends = new Trends();
        for (int i = 0; i < 100; i++) {
            trends.add("server 0", sample.apply(i));
        }
        trends.requireNoGrowth();
    }

    private static FaultVerdict afterKillingRank2() {
        return new FaultVerdict(Fault.KILL_RANK, 2, 3, new Work(), 0, Duration.ofSeconds(5));
    }

    private static SurvivalVerdict afterKillingAServerInAuto() {
        SurvivalVerdict verdict = new SurvivalVerdict(new HealthyVerdict(2, new Work(), new Trends(), 0), 2);
        for (String line : (WORK + "soak 0 ways 1 1 0|soak 1 ways 0 2 0").split("\\|", -1)) {
            assertThat(verdict.allOffload()).isFalse();
            verdict.onLine(line, 0);
        }
        assertThat(verdict.allOffload()).isTrue();
        verdict.onStrike(0, Duration.ofSeconds(5));
        return verdict;
    }

    private static void play(Verdict verdict, String script, int status) {
        long nowNs = 0;
        for (String step : script.split("\\|", -1)) {
            if (step.matches("\\d+")) {
                nowNs += Duration.ofSeconds(Long.parseLong(step)).toNanos();
                verdict.onTime(nowNs);
            } else {
                verdict.onLine(step, nowNs);
            }
        }
        verdict.onExit(status);
    }

    private static void assertFails(ThrowingCallable soak, String reason) {
        assertThatThrownBy(soak).isInstanceOf(SoakFailure.class).hasMessageContaining(reason);
    }
}
