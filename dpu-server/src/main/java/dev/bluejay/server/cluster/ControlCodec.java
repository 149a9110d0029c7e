package dev.bluejay.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.cluster.ControlMessage.Abort;
import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.server.cluster.ControlMessage.Answer;
import dev.bluejay.server.cluster.ControlMessage.Arrival;
import dev.bluejay.server.cluster.ControlMessage.Cast;
import dev.bluejay.server.cluster.ControlMessage.Closure;
import dev.bluejay.server.cluster.ControlMessage.Confirmed;
import dev.bluejay.server.cluster.ControlMessage.Delivered;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.Done;
import dev.bluejay.server.cluster.ControlMessage.Exit;
import dev.bluejay.server.cluster.ControlMessage.Extent;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.cluster.ControlMessage.Ping;
import dev.bluejay.server.cluster.ControlMessage.Pong;
import dev.bluejay.server.cluster.ControlMessage.Question;
import dev.bluejay.server.cluster.ControlMessage.Recall;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Release;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.SessionEnded;
import dev.bluejay.server.cluster.ControlMessage.Stop;
import dev.bluejay.server.cluster.ControlMessage.Stopped;
import dev.bluejay.server.cluster.ControlMessage.Tally;
import dev.bluejay.server.cluster.ControlMessage.TelemetryPart;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.Unreadable;
import dev.bluejay.server.cluster.ControlMessage.Withdrawal;
import dev.bluejay.server.cluster.ControlMessage.Written;
import dev.bluejay.server.collective.Audit;
import dev.bluejay.server.collective.Intent;
import dev.bluejay.server.collective.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes what servers say to each other: a tag, then the record's fields in order. A run's servers are one build and
 * trust one another, so this needs neither versions nor validation. Protobuf's builders would add a kilobyte of garbage
 * to every job.
 */
public final class ControlCodec {
    private static final byte REPORT = 1;
    private static final byte WITHDRAWAL = 2;
    private static final byte SESSION_ENDED = 3;
    private static final byte TICKET = 4;
    private static final byte REJECTION = 5;
    private static final byte DEPARTURE = 6;
    private static final byte STOP = 7;
    private static final byte ARRIVAL = 8;
    private static final byte ADMISSION = 9;
    private static final byte OFFER = 10;
    private static final byte TELEMETRY_PART = 11;
    private static final byte PING = 12;
    private static final byte PONG = 13;
    private static final byte ABORT = 14;
    private static final byte STOPPED = 15;
    private static final byte EXIT = 16;
    private static final byte RECALL = 17;
    private static final byte RELEASE = 18;
    private static final byte WRITTEN = 19;
    private static final byte DONE = 20;
    private static final byte UNREADABLE = 21;
    private static final byte DELIVERED = 22;
    private static final byte CONFIRMED = 23;
    private static final byte CAST = 24;
    private static final byte CLOSURE = 25;
    private static final byte TALLY = 26;
    private static final byte QUESTION = 27;
    private static final byte ANSWER = 28;

    private static final List<SizeClass> SIZE_CLASSES = List.of(SizeClass.values());
    private static final List<Operation.Kind> KINDS = List.of(Operation.Kind.values());

    private final ByteBuffer buffer = ByteBuffer.allocate(Limits.MESSAGE_BYTES);

    public byte[] encode(ControlMessage message) {
        buffer.clear();
        switch (message) {
            case Report report -> tag(REPORT).put(report);
            case Withdrawal withdrawal -> tag(WITHDRAWAL).put(withdrawal.job());
            case SessionEnded ended -> tag(SESSION_ENDED).put(ended.server()).put(ended.departure());
            case Ticket ticket -> tag(TICKET).put(ticket);
            case Rejection rejection -> tag(REJECTION).put(rejection.job()).put(rejection.fault());
            case Question question ->
                tag(QUESTION).put(question.job()).putLong(question.first()).putLong(question.end());
            case Answer answer -> tag(ANSWER).put(answer.job()).put(answer.audit());
            case Departure departure -> tag(DEPARTURE).put(departure);
            case Arrival arrival ->
                tag(ARRIVAL).put(arrival.server()).put(arrival.rank()).put(arrival.ranks());
            case Admission admission ->
                tag(ADMISSION).put(admission.rank()).put(requireNonNullElse(admission.refusal(), ""));
            case Offer offer -> tag(OFFER).put(offer);
            case Recall recall -> tag(RECALL).put(recall.job()).put(recall.server());
            case Release release -> tag(RELEASE).put(release.job());
            case Written written -> tag(WRITTEN).put(written.job());
            case Done done -> tag(DONE).put(done.job());
            case Delivered part ->
                tag(DELIVERED)
                        .put(part.job())
                        .put(part.sizeClass())
                        .putLong(part.ticket())
                        .put(part.server())
                        .put(part.servers())
                        .put(part.whole());
            case Confirmed all ->
                tag(CONFIRMED).put(all.job()).put(all.sizeClass()).putLong(all.ticket());
            case Cast cast -> tag(CAST).put(cast.server()).put(cast.rank()).put(cast.vote());
            case Closure closure -> tag(CLOSURE).putLong(closure.ballot());
            case Tally tally -> tag(TALLY).put(tally);
            case Unreadable unreadable -> tag(UNREADABLE).put(unreadable.rank()).put(unreadable.cause());
            case TelemetryPart part -> tag(TELEMETRY_PART).put(part);
            case Ping ping -> tag(PING).put(ping.server());
            case Pong pong -> tag(PONG).put(pong.server());
            case Abort abort -> tag(ABORT).put(abort.lostServer()).put(abort.cause());
            case Stop _ -> buffer.put(STOP);
            case Stopped _ -> buffer.put(STOPPED);
            case Exit _ -> buffer.put(EXIT);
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
                        intent(),
                        sizes(),
                        route(),
                        flag(),
                        faultIfAny());
            case WITHDRAWAL -> new Withdrawal(job());
            case SESSION_ENDED -> new SessionEnded(buffer.getInt(), departure());
            case TICKET ->
                new Ticket(
                        job(),
                        buffer.getLong(),
                        route(),
                        flag(),
                        flag(),
                        buffer.getLong(),
                        buffer.getLong(),
                        buffer.getInt(),
                        buffer.getInt());
            case REJECTION -> new Rejection(job(), fault());
            case DEPARTURE -> departure();
            case ARRIVAL -> new Arrival(buffer.getInt(), buffer.getInt(), buffer.getInt());
            case ADMISSION -> new Admission(buffer.getInt(), buffer.hasRemaining() ? rest() : null);
            case OFFER -> new Offer(job(), buffer.getLong(), buffer.getInt(), numbers(), extents());
            case RECALL -> new Recall(job(), buffer.getInt());
            case QUESTION -> new Question(job(), buffer.getLong(), buffer.getLong());
            case ANSWER -> new Answer(job(), audit());
            case RELEASE -> new Release(job());
            case WRITTEN -> new Written(job());
            case DONE -> new Done(job());
            case DELIVERED ->
                new Delivered(job(), sizeClass(), buffer.getLong(), buffer.getInt(), buffer.getInt(), flag());
            case CONFIRMED -> new Confirmed(job(), sizeClass(), buffer.getLong());
            case CAST ->
                new Cast(buffer.getInt(), buffer.getInt(), new Vote(buffer.getLong(), buffer.getInt(), numbers()));
            case CLOSURE -> new Closure(buffer.getLong());
            case TALLY -> new Tally(ranks(), new BallotResult(buffer.getLong(), flag(), numbers()));
            case UNREADABLE -> new Unreadable(buffer.getInt(), rest());
            case TELEMETRY_PART ->
                new TelemetryPart(
                        buffer.getInt(), flag(), ByteBuffer.wrap(bytes, buffer.position(), buffer.remaining()));
            case PING -> new Ping(buffer.getInt());
            case PONG -> new Pong(buffer.getInt());
            case ABORT -> new Abort(buffer.getInt(), rest());
            case STOP -> new Stop();
            case STOPPED -> new Stopped();
            case EXIT -> new Exit();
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
        put(report.intent());
        put(report.sizes());
        put(report.route());
        put(report.recoverable());
        Fault fault = report.fault();
        if (fault != null) {
            put(fault);
        }
    }

    private void put(TelemetryPart part) {
        put(part.server()).put(part.last());
        buffer.put(part.bytes().duplicate());
    }

    private void put(Ticket ticket) {
        put(ticket.job());
        buffer.putLong(ticket.number());
        put(ticket.route());
        put(ticket.recoverable());
        put(ticket.even());
        buffer.putLong(ticket.largestBytes())
                .putLong(ticket.mostBytes())
                .putInt(ticket.mostLocals())
                .putInt(ticket.areaBytes());
    }

    private void put(Offer offer) {
        put(offer.job());
        buffer.putLong(offer.digest()).putInt(offer.member());
        put(offer.keys());
        for (Extent extent : offer.extents()) {
            buffer.putInt(extent.local()).putLong(extent.blockBytes()).putLong(extent.offset());
            buffer.putLong(extent.address()).putLong(extent.bytes());
        }
    }

    private void put(Vote vote) {
        putLong(vote.ballot()).put(vote.voters()).put(vote.numbers());
    }

    private void put(Tally tally) {
        put(tally.ranks().size());
        tally.ranks().forEach(buffer::putInt);
        putLong(tally.result().ballot()).put(tally.result().complete());
        put(tally.result().sums());
    }

    private List<Integer> ranks() {
        List<Integer> ranks = new ArrayList<>();
        for (int left = buffer.getInt(); left > 0; left--) {
            ranks.add(buffer.getInt());
        }
        return ranks;
    }

    private void put(List<Long> numbers) {
        buffer.put((byte) numbers.size());
        numbers.forEach(buffer::putLong);
    }

    private List<Long> numbers() {
        Long[] numbers = new Long[buffer.get()];
        Arrays.setAll(numbers, _ -> buffer.getLong());
        return List.of(numbers);
    }

    private ControlCodec put(SizeClass sizeClass) {
        return put(SIZE_CLASSES.indexOf(sizeClass));
    }

    private SizeClass sizeClass() {
        return SIZE_CLASSES.get(buffer.getInt());
    }

    private List<Extent> extents() {
        List<Extent> extents = new ArrayList<>();
        while (buffer.hasRemaining()) {
            extents.add(new Extent(
                    buffer.getInt(), buffer.getLong(), buffer.getLong(), buffer.getLong(), buffer.getLong()));
        }
        return extents;
    }

    private void put(RouteChoice route) {
        byte[] obstacle = requireNonNullElse(route.obstacle(), "").getBytes(UTF_8);
        put(route.direct());
        buffer.putShort((short) obstacle.length).put(obstacle);
    }

    private RouteChoice route() {
        RouteChoice plain = flag() ? RouteChoice.DIRECT : RouteChoice.STAGED;
        byte[] obstacle = new byte[buffer.getShort()];
        buffer.get(obstacle);
        return obstacle.length == 0 ? plain : RouteChoice.stagedFor(new String(obstacle, UTF_8));
    }

    private ControlCodec put(JobId job) {
        buffer.putLong(job.group()).putLong(job.sequence());
        return this;
    }

    private JobId job() {
        return new JobId(buffer.getLong(), buffer.getLong());
    }

    private void put(Intent intent) {
        put(KINDS.indexOf(intent.operation().kind()))
                .put(intent.operation().root())
                .put(intent.rank());
    }

    private Intent intent() {
        return new Intent(new Operation(KINDS.get(buffer.getInt()), buffer.getInt()), buffer.getInt());
    }

    private void put(Sizes sizes) {
        put(sizes.even());
        buffer.putLong(sizes.smallestBytes()).putInt(sizes.smallestRank());
        buffer.putLong(sizes.largestBytes()).putInt(sizes.largestRank()).putLong(sizes.balance());
        buffer.putLong(sizes.sentBytes()).putLong(sizes.receivedBytes());
    }

    private Sizes sizes() {
        return new Sizes(
                flag(),
                buffer.getLong(),
                buffer.getInt(),
                buffer.getLong(),
                buffer.getInt(),
                buffer.getLong(),
                buffer.getLong(),
                buffer.getLong());
    }

    private void put(Audit audit) {
        buffer.putInt(audit.sender()).putInt(audit.receiver()).putLong(audit.balance());
        buffer.putLong(audit.sentBytes()).putLong(audit.receivedBytes());
    }

    private Audit audit() {
        return new Audit(buffer.getInt(), buffer.getInt(), buffer.getLong(), buffer.getLong(), buffer.getLong());
    }

    private void put(Departure departure) {
        put(departure.rank()).put(departure.manner().name() + " " + departure.cause());
    }

    private Departure departure() {
        int rank = buffer.getInt();
        String[] mannerAndCause = rest().split(" ", 2);
        return new Departure(rank, Departure.Manner.valueOf(mannerAndCause[0]), mannerAndCause[1]);
    }

    private void put(Fault fault) {
        put(fault.kind() + " " + fault.cause());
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

    private ControlCodec put(int number) {
        buffer.putInt(number);
        return this;
    }

    private ControlCodec putLong(long number) {
        buffer.putLong(number);
        return this;
    }

    private void put(String text) {
        buffer.put(text.getBytes(UTF_8));
    }

    /** Text with no length before it is a message's last field. */
    private String rest() {
        return UTF_8.decode(buffer).toString();
    }
}
