package dev.bluejay.server.ticket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.ControlCodec;
import dev.bluejay.protocol.ControlMessage;
import dev.bluejay.protocol.ControlMessage.JobId;
import dev.bluejay.protocol.ControlMessage.Rejection;
import dev.bluejay.protocol.ControlMessage.Report;
import dev.bluejay.protocol.ControlMessage.Stop;
import dev.bluejay.protocol.ControlMessage.Withdrawal;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Sizes;
import dev.bluejay.server.exchange.Exchange;
import dev.bluejay.server.exchange.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The verdicts that the simulation's hosts never provoke, or whose words it does not read. */
class CoordinatorTest {
    private static final JobId JOB = new JobId(3, 0);
    private static final int AREA_BYTES = 4096;

    private final Outgoing outgoing = new Outgoing();
    private final Coordinator coordinator = new Coordinator(new Mailbox(outgoing));

    @Test
    void namesTheRanksWhoseSizesDisagree() {
        coordinator.onMessage(report(1, 0, 1, 64));
        coordinator.onMessage(report(2, 0, 1, 32));
        assertRejected(Fault.Kind.SIZES_DISAGREE, "rank 2 has blocks of 32 bytes, and rank 1 of 64");
    }

    @Test
    void rejectsAJobWhoseServersWereToldOfOtherMembers() {
        coordinator.onMessage(report(1, 11, 1, 64));
        coordinator.onMessage(report(2, 12, 1, 64));
        assertRejected(Fault.Kind.BAD_REQUEST, "disagree about who is in their group");
    }

    @Test
    void asksForMoreStagingWhenNoPlanFits() {
        coordinator.onMessage(report(1, 0, 1, 64));
        coordinator.onMessage(report(2, 0, 100, 64));
        assertRejected(Fault.Kind.NO_MEMORY, "100 ranks on one server; raise --staging");
    }

    @Test
    void forgetsAWithdrawnJob() {
        coordinator.onMessage(report(1, 0, 1, 64));
        coordinator.onMessage(new Withdrawal(JOB));
        coordinator.onMessage(report(2, 0, 1, 64));
        assertThat(outgoing.sent).isEmpty();
    }

    @Test
    void stopsOnceAndIssuesNoTicketAfterwards() {
        coordinator.onMessage(report(1, 0, 1, 64));
        coordinator.stop();
        coordinator.stop();
        coordinator.onMessage(report(2, 0, 1, 64));
        assertThat(outgoing.sent).containsExactly(new Sent(1, new Stop()), new Sent(2, new Stop()));
    }

    private void assertRejected(Fault.Kind kind, String words) {
        assertThat(outgoing.sent).extracting(Sent::server).containsExactly(1, 2);
        assertThat(outgoing.sent)
                .extracting(sent -> ((Rejection) sent.message()).fault())
                .allMatch(fault -> fault.kind() == kind && fault.cause().contains(words));
    }

    /** From one of the job's two servers, whose first rank has the server's number. */
    private static Report report(int server, long membersDigest, int locals, long blockBytes) {
        Sizes sizes = new Sizes(true, blockBytes, server, blockBytes, server, 0);
        return new Report(JOB, server, 2, membersDigest, locals, AREA_BYTES, sizes, null);
    }

    private record Sent(int server, ControlMessage message) {}

    /** Keeps what the coordinator sends to the other two servers. */
    private static final class Outgoing implements Exchange {
        final List<Sent> sent = new ArrayList<>();

        @Override
        public int server() {
            return Coordinator.SERVER;
        }

        @Override
        public int servers() {
            return 3;
        }

        @Override
        public void send(int server, byte[] message) {
            sent.add(new Sent(server, new ControlCodec().decode(message)));
        }

        @Override
        public int pollMessages(Consumer<byte[]> receiver) {
            return 0;
        }

        @Override
        public Team findTeam(List<Integer> servers) {
            return null;
        }

        @Override
        public Team createTeam(List<Integer> servers) {
            throw new AssertionError("the coordinator must never block");
        }
    }
}
