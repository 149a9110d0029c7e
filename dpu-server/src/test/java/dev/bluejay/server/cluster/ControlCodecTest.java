package dev.bluejay.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.collective.Audit;
import dev.bluejay.server.collective.Intent;
import dev.bluejay.server.collective.Sizes;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ControlCodecTest {
    static Stream<ControlMessage> messages() {
        JobId job = new JobId(-1, 1L << 40);
        Sizes sizes = new Sizes(true, 1, 2, 1L << 35, 4, -5, 6, 1L << 41);
        Departure departure = new Departure(3, Departure.Manner.BUSY, "has finished");
        return Stream.of(
                new ControlMessage.Report(
                        job,
                        1,
                        2,
                        -3,
                        4,
                        5,
                        new Intent(Operation.broadcast(6), 7),
                        sizes,
                        RouteChoice.DIRECT,
                        true,
                        null),
                new ControlMessage.Report(
                        job,
                        1,
                        2,
                        -3,
                        4,
                        5,
                        Intent.NONE,
                        Sizes.NONE,
                        RouteChoice.stagedFor("far"),
                        false,
                        Fault.badRequest("bad")),
                new ControlMessage.Withdrawal(job),
                new ControlMessage.Question(job, 1L << 33, 1L << 34),
                new ControlMessage.Answer(job, new Audit(1, 2, -3, 1L << 35, 1L << 36)),
                new ControlMessage.SessionEnded(2, departure),
                new ControlMessage.Ticket(job, 6, RouteChoice.STAGED, false, true, 1L << 35, 1L << 36, 7, 8),
                new ControlMessage.Rejection(job, new Fault(Fault.Kind.SIZES_DISAGREE, "no")),
                departure,
                new ControlMessage.Arrival(1, 2, 3),
                new ControlMessage.Admission(1, null),
                new ControlMessage.Admission(1, "taken"),
                new ControlMessage.Offer(
                        job,
                        -3,
                        4,
                        Collections.nCopies(Limits.RAILS, -7L),
                        Collections.nCopies(
                                ControlMessage.Offer.MOST_EXTENTS,
                                new ControlMessage.Extent(1, 1L << 39, 3, 1L << 47, 5))),
                new ControlMessage.Recall(job, 2),
                new ControlMessage.Release(job),
                new ControlMessage.Written(job),
                new ControlMessage.Done(job),
                new ControlMessage.Ticket(job, 6, RouteChoice.DIRECT, true, false, 1, 2, 7, 8),
                new ControlMessage.Delivered(job, SizeClass.LARGE, 1L << 40, 2, 3, true),
                new ControlMessage.Confirmed(job, SizeClass.SMALL, 1L << 40),
                new ControlMessage.Cast(1, 2, new Vote(-3, 4, List.of(5L, -6L))),
                new ControlMessage.Closure(-3),
                new ControlMessage.Tally(
                        Collections.nCopies(Limits.SESSIONS, 7),
                        new BallotResult(-3, true, Collections.nCopies(Limits.VOTE_NUMBERS, -1L))),
                new ControlMessage.Unreadable(3, "cut"),
                new ControlMessage.Ping(1),
                new ControlMessage.Pong(2),
                new ControlMessage.TelemetryPart(3, true, ByteBuffer.wrap(new byte[] {1, 2, 3}, 1, 2)),
                new ControlMessage.Abort(1, "gone"),
                new ControlMessage.Stopped(),
                new ControlMessage.Exit(),
                new ControlMessage.Stop());
    }

    @ParameterizedTest
    @MethodSource("messages")
    void decodesWhatItEncodes(ControlMessage message) {
        assertThat(new ControlCodec().decode(new ControlCodec().encode(message)))
                .isEqualTo(message);
    }
}
