package dev.bluejay.server.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.collective.Sizes;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ControlCodecTest {
    static Stream<ControlMessage> messages() {
        JobId job = new JobId(-1, 1L << 40);
        Sizes sizes = new Sizes(true, 1, 2, 1L << 35, 4, -5);
        Departure departure = new Departure(3, Departure.Manner.BUSY, "has finished");
        return Stream.of(
                new ControlMessage.Report(job, 1, 2, -3, 4, 5, sizes, null),
                new ControlMessage.Report(job, 1, 2, -3, 4, 5, Sizes.NONE, Fault.badRequest("bad")),
                new ControlMessage.Withdrawal(job),
                new ControlMessage.SessionEnded(2, departure),
                new ControlMessage.Ticket(job, 6, true, 1L << 35, 7, 8),
                new ControlMessage.Rejection(job, new Fault(Fault.Kind.SIZES_DISAGREE, "no")),
                departure,
                new ControlMessage.Arrival(1, 2, 3),
                new ControlMessage.Admission(1, null),
                new ControlMessage.Admission(1, "taken"),
                new ControlMessage.Drained(1L << 40),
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
