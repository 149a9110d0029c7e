package dev.bluejay.server.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.cluster.ControlCodec;
import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.server.cluster.ControlMessage.Arrival;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.Departure.Manner;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.SessionEnded;
import dev.bluejay.server.cluster.ControlMessage.Stop;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.Withdrawal;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.collective.Intent;
import dev.bluejay.server.collective.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The verdicts that the simulation's hosts never provoke, or whose words it does not read. */
class CoordinatorTest {
    private static final JobId JOB = new JobId(3, 0);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int AREA_BYTES = 4096;

    private final Outgoing outgoing = new Outgoing();
    private final Coordinator coordinator = new Coordinator(new Mailbox(outgoing), TIMEOUT);

    @Test
    void namesTheRanksWhoseSizesDisagree() {
        coordinator.onMessage(report(1, 0, 1, 64), 0);
        coordinator.onMessage(report(2, 0, 1, 32), 0);
        assertRejected(Fault.Kind.SIZES_DISAGREE, "rank 2 has blocks of 32 bytes, and rank 1 of 64");
    }

    @Test
    void rejectsAJobWhoseServersWereToldOfOtherMembers() {
        coordinator.onMessage(report(1, 11, 1, 64), 0);
        coordinator.onMessage(report(2, 12, 1, 64), 0);
        assertRejected(Fault.Kind.BAD_REQUEST, "disagree about who is in their group");
    }

    @Test
    void sumsUpTheReportsInOneTicketForAll() {
        coordinator.onMessage(report(1, 0, 1, 64), 0);
        coordinator.onMessage(report(2, 0, 100, 64), 0);
        Ticket ticket = new Ticket(JOB, 0, RouteChoice.STAGED, false, true, 64, 6400, 100, AREA_BYTES);
        assertThat(outgoing.sent).containsExactly(new Sent(1, ticket), new Sent(2, ticket));
    }

    @Test
    void forgetsAWithdrawnJob() {
        coordinator.onMessage(report(1, 0, 1, 64), 0);
        coordinator.onMessage(new Withdrawal(JOB), 0);
        coordinator.onMessage(report(2, 0, 1, 64), 0);
        assertThat(outgoing.sent).isEmpty();
    }

    @Test
    void stopsOnceAndIssuesNoTicketAfterwards() {
        coordinator.onMessage(report(1, 0, 1, 64), 0);
        coordinator.stop();
        coordinator.stop();
        coordinator.onMessage(report(2, 0, 1, 64), 0);
        assertThat(outgoing.sent).containsExactly(new Sent(1, new Stop()), new Sent(2, new Stop()));
    }

    @Test
    void givesEachRankToOneServerAndIgnoresTheEndOfTheOthersSession() {
        coordinator.onMessage(new Arrival(1, 5, 8), 0);
        coordinator.onMessage(new Arrival(2, 5, 8), 0);
        coordinator.onMessage(new SessionEnded(2, new Departure(5, Manner.IDLE, "was lost")), 0);
        coordinator.onMessage(new Arrival(2, 6, 9), 0);
        assertThat(outgoing.sent)
                .containsExactly(
                        new Sent(1, new Admission(5, null)),
                        new Sent(
                                2,
                                new Admission(5, "rank 5 is taken, on server 1; servers serve one run of one program")),
                        new Sent(2, new Admission(6, "this run has 8 ranks, not 9")));
    }

    @Test
    void announcesNoGoodbyeWhenAllRanksFinishTogether() {
        arrive(3, 3);
        IntStream.range(0, 3).forEach(this::finish);
        coordinator.poll(TIMEOUT.toNanos());
        assertThat(outgoing.sent).containsExactly(new Sent(1, new Stop()), new Sent(2, new Stop()));
    }

    @Test
    void announcesTheGoodbyeOfARankThatOthersOutlast() {
        arrive(2, 2);
        finish(0);
        coordinator.poll(TIMEOUT.toNanos());
        assertThat(outgoing.sent).hasSize(2).allMatch(sent -> sent.message() instanceof Departure);
    }

    @Test
    void stopsOnceTheRanksThatCameHaveBeenGoneForTheTimeOut() {
        arrive(1, 2);
        finish(0);
        coordinator.poll(TIMEOUT.toNanos() - 1);
        assertThat(outgoing.sent).doesNotContain(new Sent(1, new Stop()));
        coordinator.poll(TIMEOUT.toNanos());
        assertThat(outgoing.sent).contains(new Sent(1, new Stop()));
    }

    private void arrive(int count, int ranks) {
        IntStream.range(0, count).forEach(rank -> coordinator.onMessage(new Arrival(1, rank, ranks), 0));
        outgoing.sent.clear();
    }

    private void finish(int rank) {
        coordinator.onMessage(new SessionEnded(1, new Departure(rank, Manner.FINISHED, "has finished")), 0);
    }

    private void assertRejected(Fault.Kind kind, String words) {
        assertThat(outgoing.sent).extracting(Sent::server).containsExactly(1, 2);
        assertThat(outgoing.sent)
                .extracting(sent -> ((Rejection) sent.message()).fault())
                .allMatch(fault -> fault.kind() == kind && fault.cause().contains(words));
    }

    /** From one of the job's two servers, whose first rank has the server's number. */
    private static Report report(int server, long membersDigest, int locals, long blockBytes) {
        Sizes sizes = new Sizes(true, blockBytes, server, blockBytes, server, 0, locals * blockBytes, blockBytes);
        return new Report(
                JOB, server, 2, membersDigest, locals, AREA_BYTES, Intent.NONE, sizes, RouteChoice.STAGED, false, null);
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
        public Team team(List<Integer> servers, SizeClass sizeClass) {
            throw new AssertionError("the coordinator posts no collective");
        }
    }
}
