package dev.bluejay.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.event.ServerEvent;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LossesTest {
    private final Losses losses = new Losses(Duration.ofSeconds(30));

    @Test
    void takesNoLineOfTheLogForAnEvent() {
        assertThat(List.of(
                        "bluejay server 10:00:00.000 WARN rank 3 was lost: its process has ended",
                        "bluejay server 10:00:00.000 WARN refused a connection: "
                                + Fault.oneLine("\036SERVER_LOST 1 gone"),
                        "\036NO_SUCH_KIND 1 gone"))
                .allMatch(line -> ServerEvent.parse(line).isEmpty());
    }

    @Test
    void hearsOfALossBehindOtherOutputAndOfAnExitThatIsCutShort() {
        hear(0, "[1,0]<stdout>: half a li\036RANK_LOST 3 its process has ended");
        hear(5000, "\036EXITED 1 13");

        assertThat(losses.describeFirst()).hasValue("the first loss was rank 3: its process has ended");
        assertThat(losses.includeAServer()).isTrue();
    }

    @Test
    void namesTheEarliestRank() {
        hear(0, "\036RANK_LOST 3 its process has ended");
        hear(1, "\036RANK_LOST 0 its process has ended");

        assertThat(losses.describeFirst()).hasValue("the first loss was rank 3: its process has ended");
        assertThat(losses.includeAServer()).isFalse();
    }

    @Test
    void namesAKilledServerWhoseEchoesCameFirst() {
        hear(0, "\036RANK_LOST 2 its process has ended");
        hear(5, "\036SERVER_LOST 1 connection reset");
        hear(10, "\036EXITED 0 1 dpu0");

        hear(20, "\036EXITED 1 137 dpu1");
        assertThat(losses.describeFirst()).hasValue("the first loss was server 1: it was ended by signal 9 on dpu1");
    }

    @Test
    void namesARankThatWasLostWellBeforeAServerWasKilled() {
        hear(0, "\036RANK_LOST 2 its process has ended");
        hear(5000, "\036SERVER_LOST 1 connection reset");
        hear(5010, "\036EXITED 1 137 dpu1");

        assertThat(losses.describeFirst()).get().asString().startsWith("the first loss was rank 2: ");
        assertThat(losses.includeAServer()).isTrue();
    }

    @Test
    void namesATerminatedServerThatWasSlowToExit() {
        hear(0, "\036RANK_LOST 2 the host closed the lane or exited");
        hear(4000, "\036EXITED 0 143 dpu0");

        assertThat(losses.describeFirst()).hasValue("the first loss was server 0: it was ended by signal 15 on dpu0");
    }

    @Test
    void namesASilentServerThatItsHostsMissedFirst() {
        hear(0, "\036RANK_LOST 0 its process has ended");
        hear(4000, "\036SERVER_LOST 1 no answer in 30 s");
        hear(4100, "\036EXITED 0 1 dpu0");

        assertThat(losses.describeFirst()).hasValue("the first loss was server 1: no answer in 30 s");
    }

    private void hear(long atMs, String line) {
        losses.add(
                ServerEvent.parse(line).orElseThrow(), Duration.ofMillis(atMs).toNanos());
    }
}
