package dev.bluejay.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LossesTest {
    private final Losses losses = new Losses(Duration.ofSeconds(30));

    @Test
    void findsNoneInOrdinaryOutput() {
        assertThat(hear(0, "bluejay server 10:00:00.000 INFO server 0 has completed 22 jobs"))
                .isFalse();
        assertThat(losses.describeFirst()).isEmpty();
    }

    @Test
    void namesTheEarliestRank() {
        hear(0, "bluejay server 10:00:00.000 WARN rank 3 was lost: its process has ended");
        hear(1, "bluejay server 10:00:00.001 WARN rank 0 was lost: its process has ended");

        assertThat(losses.describeFirst()).hasValue("the first loss was rank 3: its process has ended");
        assertThat(losses.includeAServer()).isFalse();
    }

    @Test
    void namesAKilledServerWhoseEchoesCameFirst() {
        hear(0, "WARN rank 2 was lost: its process has ended");
        hear(5, "ERROR server 1 was lost: connection reset");
        hear(10, "server 0 on dpu0 ended with 1");

        assertThat(hear(20, "server 1 on dpu1 ended with 137")).isTrue();
        assertThat(losses.describeFirst()).hasValue("the first loss was server 1: it was ended by signal 9 on dpu1");
    }

    @Test
    void namesARankThatWasLostWellBeforeAServerWasKilled() {
        hear(0, "WARN rank 2 was lost: its process has ended");
        hear(5000, "ERROR server 1 was lost: connection reset");
        hear(5010, "server 1 on dpu1 ended with 137");

        assertThat(losses.describeFirst()).get().asString().startsWith("the first loss was rank 2: ");
        assertThat(losses.includeAServer()).isTrue();
    }

    @Test
    void namesASilentServerThatItsHostsMissedFirst() {
        hear(0, "WARN rank 0 was lost: its process has ended");
        hear(4000, "ERROR server 1 was lost: no answer in 30 s");
        hear(4100, "server 0 on dpu0 ended with 1");

        assertThat(losses.describeFirst()).hasValue("the first loss was server 1: no answer in 30 s");
    }

    private boolean hear(long atMs, String line) {
        return losses.onLine(line, Duration.ofMillis(atMs).toNanos());
    }
}
