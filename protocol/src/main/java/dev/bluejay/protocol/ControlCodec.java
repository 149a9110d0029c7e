package dev.bluejay.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.protocol.ControlMessage.Departure;
import dev.bluejay.protocol.ControlMessage.JobId;
import dev.bluejay.protocol.ControlMessage.Loss;
import dev.bluejay.protocol.ControlMessage.Rejection;
import dev.bluejay.protocol.ControlMessage.Report;
import dev.bluejay.protocol.ControlMessage.Stop;
import dev.bluejay.protocol.ControlMessage.Ticket;
import dev.bluejay.protocol.ControlMessage.Withdrawal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Encodes what servers say to each other: a tag, then the record's fields in order. A run's servers are one build and
 * trust one another, so this needs neither versions nor validation. Protobuf's builders would add a kilobyte of garbage
 * to every job.
 */
public final class ControlCodec {
    private static final byte REPORT = 1;
    private static final byte WITHDRAWAL = 2;
    private static final byte LOSS = 3;
    private static final byte TICKET = 4;
    private static final byte REJECTION = 5;
    private static final byte DEPARTURE = 6;
    private static final byte STOP = 7;

    private final ByteBuffer buffer = ByteBuffer.allocate(Limits.MESSAGE_BYTES);

    public byte[] encode(ControlMessage message) {
        buffer.clear();
        switch (message) {
            case Report report -> tag(REPORT).put(report);
            case Withdrawal withdrawal -> tag(WITHDRAWAL).put(withdrawal.job());
            case Loss loss -> tag(LOSS).put(loss.departure());
            case Ticket ticket -> tag(TICKET).put(ticket);
            case Rejection rejection -> {
                tag(REJECTION).put(rejection.job());
                put(rejection.fault());
            }
            case Departure departure -> tag(DEPARTURE).put(departure);
            case Stop _ -> buffer.put(STOP);
        }
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    public ControlMessage decode(byte[] bytes) {
        buffer.clear().put(bytes).flip();
        return switch (buffer.get()) {
            case REPORT ->
                new Report(
                        job(),
                        buffer.getInt(),
                        buffer.getInt(),
                        buffer.getLong(),
                        buffer.getInt(),
                        buffer.getInt(),
                        sizes(),
                        faultIfAny());
            case WITHDRAWAL -> new Withdrawal(job());
            case LOSS -> new Loss(departure());
            case TICKET ->
                new Ticket(job(), buffer.getLong(), flag(), buffer.getLong(), buffer.getInt(), buffer.getInt());
            case REJECTION -> new Rejection(job(), fault());
            case DEPARTURE -> departure();
            case STOP -> new Stop();
            default ->
                throw new IllegalStateException("another server sent a message with the unknown tag " + bytes[0]);
        };
    }

    private ControlCodec tag(byte tag) {
        buffer.put(tag);
        return this;
    }

    private void put(Report report) {
        put(report.job());
        buffer.putInt(report.server()).putInt(report.servers()).putLong(report.membersDigest());
        buffer.putInt(report.localMembers()).putInt(report.areaBytes());
        put(report.sizes());
        Fault fault = report.fault();
        if (fault != null) {
            put(fault);
        }
    }

    private void put(Ticket ticket) {
        put(ticket.job());
        buffer.putLong(ticket.number());
        put(ticket.even());
        buffer.putLong(ticket.largestBytes()).putInt(ticket.sliceBytes()).putInt(ticket.windowPeers());
    }

    private void put(JobId job) {
        buffer.putLong(job.group()).putLong(job.sequence());
    }

    private JobId job() {
        return new JobId(buffer.getLong(), buffer.getLong());
    }

    private void put(Sizes sizes) {
        put(sizes.even());
        buffer.putLong(sizes.smallestBytes()).putInt(sizes.smallestRank());
        buffer.putLong(sizes.largestBytes()).putInt(sizes.largestRank()).putLong(sizes.balance());
    }

    private Sizes sizes() {
        return new Sizes(
                flag(), buffer.getLong(), buffer.getInt(), buffer.getLong(), buffer.getInt(), buffer.getLong());
    }

    private void put(Departure departure) {
        buffer.putInt(departure.rank())
                .putInt(departure.ranks())
                .put(departure.cause().getBytes(UTF_8));
    }

    private Departure departure() {
        return new Departure(buffer.getInt(), buffer.getInt(), rest());
    }

    private void put(Fault fault) {
        buffer.put((fault.kind() + " " + fault.cause()).getBytes(UTF_8));
    }

    private Fault fault() {
        String[] kindAndCause = rest().split(" ", 2);
        return new Fault(Fault.Kind.valueOf(kindAndCause[0]), kindAndCause[1]);
    }

    private @Nullable Fault faultIfAny() {
        return buffer.hasRemaining() ? fault() : null;
    }

    private void put(boolean flag) {
        buffer.put(flag ? (byte) 1 : 0);
    }

    private boolean flag() {
        return buffer.get() != 0;
    }

    /** Text is always a message's last field. */
    private String rest() {
        return UTF_8.decode(buffer).toString();
    }
}
