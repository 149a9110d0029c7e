package dev.bluejay.server.route.direct;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.cluster.ControlMessage.Unreadable;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Route.Stall;
import dev.bluejay.server.route.Slots;
import dev.bluejay.server.route.Slots.Slot;
import dev.bluejay.server.route.Staging;
import dev.bluejay.server.session.Connection;
import dev.bluejay.server.session.DataLanes;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the direct jobs' chunks. A chunk waits for no server and for no post.
 *
 * <p>Jobs among the same ranks form a queue, in which the oldest goes first, since a program that has posted several
 * wants the first back first. Only small jobs overtake. The queues get equal parts of one window, so none waits for
 * another.
 */
final class ChunkMover {
    private static final long SMALL_JOB_BYTES = 4L * Staging.DIRECT_SLOT_BYTES;
    private static final long AFTER_SMALL_JOBS = 1L << 62;

    /** The jobs among some ranks that have something to read, and their chunks. */
    private static final class JobQueue {
        final long members;
        final PriorityQueue<DirectJob> jobs = new PriorityQueue<>(Comparator.comparingLong(direct -> direct.turn));
        int readingBytes;
        int openChunks;

        JobQueue(long members) {
            this.members = members;
        }
    }

    /** A slot's chunk, and whose it is. It is used again and again, so that moving data allocates nothing. */
    private static final class Move {
        final DirectChunk chunk;

        @Nullable
        DirectJob direct;

        @Nullable
        JobQueue queue;

        int member;
        long postedNs;
        boolean writing;

        Move(Slot slot) {
            chunk = new DirectChunk(slot);
        }
    }

    private final Slots slots;
    private final DataLanes dataLanes;
    private final Mailbox mailbox;
    private final BiConsumer<DirectJob, DirectChunk> onPartToPassOn;
    private final Consumer<DirectJob> onChunkEnded;
    private final @Nullable Move[] moveBySlot = new Move[Staging.MOST_SLOTS];
    private final Map<Long, JobQueue> queueByMembers = new HashMap<>();
    private final ArrayDeque<JobQueue> turns = new ArrayDeque<>();
    private final ArrayDeque<Move> open = new ArrayDeque<>();
    private final ReadWindow window = new ReadWindow();
    private long pollNs;
    private long steps;

    ChunkMover(
            Slots slots,
            DataLanes dataLanes,
            Mailbox mailbox,
            BiConsumer<DirectJob, DirectChunk> onPartToPassOn,
            Consumer<DirectJob> onChunkEnded) {
        this.onPartToPassOn = onPartToPassOn;
        this.slots = slots;
        this.dataLanes = dataLanes;
        this.mailbox = mailbox;
        this.onChunkEnded = onChunkEnded;
    }

    /** Must follow whatever may have given the job more to read. */
    void schedule(DirectJob direct) {
        if (!direct.isScheduled && direct.hasSources()) {
            direct.isScheduled = true;
            direct.turn = direct.number + (direct.missingBytes > SMALL_JOB_BYTES ? AFTER_SMALL_JOBS : 0);
            queueByMembers
                    .computeIfAbsent(direct.job.placement().digest(), this::addQueue)
                    .jobs
                    .add(direct);
        }
    }

    int poll(long nowNs) {
        pollNs = nowNs;
        int work = advanceChunks() + startReads();
        steps += work;
        return work;
    }

    boolean isIdle() {
        return turns.isEmpty();
    }

    long steps() {
        return steps;
    }

    /** The oldest chunk's job, and the rank that it waits for. */
    @Nullable
    Stall findStall() {
        Move move = open.peek();
        if (move == null) {
            return null;
        }
        Job job = requireNonNull(move.direct).job;
        int local = move.writing ? move.chunk.findOpenWrite() : -1;
        int rank = local >= 0
                ? job.placement().rankOf(local)
                : job.placement().members().get(move.member).rank();
        return new Stall(job, List.of(rank), List.of());
    }

    private JobQueue addQueue(long members) {
        turns.add(new JobQueue(members));
        return turns.getLast();
    }

    private int startReads() {
        int work = 0;
        int queues = turns.size();
        for (int turn = 0; turn < queues && slots.hasFree(); turn++) {
            JobQueue queue = turns.remove();
            while (hasRoom(queue, queues) && tryStartRead(queue)) {
                work++;
            }
            if (queue.jobs.isEmpty() && queue.openChunks == 0) {
                queueByMembers.remove(queue.members);
            } else {
                turns.add(queue);
            }
        }
        return work;
    }

    /** Half the slots are kept for queues with nothing open, which a stopped host must not hold up. */
    private boolean hasRoom(JobQueue queue, int queues) {
        if (queue.jobs.isEmpty()) {
            return false;
        }
        Job job = queue.jobs.element().job;
        int members = job.placement().members().size();
        int windowBytes = window.bytesFor(Math.min(members - 1, job.collective().senders(members)));
        return queue.openChunks == 0 || ((long) queue.readingBytes * queues < windowBytes && slots.areMostlyFree());
    }

    private boolean tryStartRead(JobQueue queue) {
        Slot slot = slots.tryLease();
        if (slot == null) {
            return false;
        }
        Move move = moveIn(slot);
        for (; !queue.jobs.isEmpty(); queue.jobs.remove().isScheduled = false) {
            move.chunk.clear();
            DirectJob direct = queue.jobs.element();
            Source source = direct.tryFill(move.chunk);
            Connection sender = source == null ? null : findSender(direct, source);
            if (source != null && sender != null) {
                begin(move, direct, queue, source.member);
                move.chunk.postRead(sender, source.keys);
                return true;
            }
        }
        slots.release(slot);
        return false;
    }

    /** Returns null, and halts the job, if the source cannot be read. */
    private @Nullable Connection findSender(DirectJob direct, Source source) {
        Placement placement = direct.job.placement();
        Member member = placement.members().get(source.member);
        if (member.server() == mailbox.server()) {
            return direct.job.session(placement.localOf(member.rank()));
        }
        Connection lane = dataLanes.find(member.rank());
        if (lane == null) {
            reportUnreadable(direct, member, dataLanes.describeLoss(member.rank()));
        } else if (lane.hostRails() > source.keys.table().size()) {
            reportUnreadable(direct, member, "it is on a device that the rank's session does not use");
        }
        return direct.isHalted() ? null : lane;
    }

    private void begin(Move move, DirectJob direct, JobQueue queue, int member) {
        move.direct = direct;
        move.queue = queue;
        move.member = member;
        move.writing = false;
        open.add(move);
        move.postedNs = pollNs;
        window.onReadPosted(move.chunk.bytes());
        queue.readingBytes += move.chunk.bytes();
        queue.openChunks++;
        direct.openChunks++;
        direct.job.observer().onReading(move.chunk.slot.number(), direct.chunks++);
    }

    private int advanceChunks() {
        int work = 0;
        for (int moves = open.size(); moves > 0; moves--) {
            Move move = open.remove();
            if (!move.writing && move.chunk.readHasEnded()) {
                work++;
                if (!tryStartWrites(move)) {
                    end(move, 0);
                    continue;
                }
            }
            if (move.writing && move.chunk.findOpenWrite() < 0) {
                work++;
                DirectJob direct = requireNonNull(move.direct);
                if (direct.passesOn() && move.chunk.hasReachedRelay()) {
                    onPartToPassOn.accept(direct, move.chunk);
                }
                end(move, move.chunk.writtenBytes());
            } else {
                open.add(move);
            }
        }
        return work;
    }

    private boolean tryStartWrites(Move move) {
        DirectJob direct = requireNonNull(move.direct);
        boolean failed = move.chunk.readHasFailed();
        window.onReadEnded(move.chunk.bytes(), pollNs - move.postedNs);
        requireNonNull(move.queue).readingBytes -= move.chunk.bytes();
        direct.job.observer().onRead(move.chunk.slot.number(), failed ? 0 : move.chunk.bytes());
        if (failed && !direct.isHalted()) {
            Member member = direct.job.placement().members().get(move.member);
            reportUnreadable(direct, member, dataLanes.describeLoss(member.rank()));
        }
        if (!direct.isHalted()) {
            move.writing = true;
            move.chunk.postWrites(direct.job);
        }
        if (direct.passesOn()) {
            move.chunk.postFlush(direct.job);
        }
        return move.writing;
    }

    /** A write fails only with its session, whose rank's departure then fails the job. */
    private void end(Move move, long writtenBytes) {
        DirectJob direct = requireNonNull(move.direct);
        direct.job.observer().onWritten(move.chunk.slot.number(), writtenBytes);
        direct.missingBytes -= writtenBytes;
        direct.openChunks--;
        requireNonNull(move.queue).openChunks--;
        move.direct = null;
        move.queue = null;
        slots.release(move.chunk.slot);
        onChunkEnded.accept(direct);
    }

    /** The rank's own server ends its session, if that has not ended already, and the departure fails the job. */
    private void reportUnreadable(DirectJob direct, Member member, String cause) {
        direct.halt();
        String loss = "its data lane to server " + mailbox.server() + " failed: " + cause;
        mailbox.send(member.server(), new Unreadable(member.rank(), loss));
    }

    private Move moveIn(Slot slot) {
        Move move = moveBySlot[slot.number()];
        if (move == null) {
            move = new Move(slot);
            moveBySlot[slot.number()] = move;
        }
        return move;
    }
}
