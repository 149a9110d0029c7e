package dev.bluejay.server.route.staged;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Staging;
import dev.bluejay.server.session.Batch;
import dev.bluejay.transport.Direction;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where one chunk's bytes lie in its slot, and the transfers and the collective that move them. A share holds its slices
 * in the order of source, then destination. A chunk writes the same slice of the same blocks that it has finished
 * reading, which is what makes calls in place safe.
 *
 * <p>Large slices go straight between a host and their place in a share, and a server's own share stays out of the
 * exchange, which would copy it. Small ones pass through {@link Strips}.
 */
final class Chunk {
    private static final int[] NOBODY = {};

    private final Staging.Slot slot;
    private final int areaBytes;
    private final Shares sent;
    private final Shares received;
    private final Strips strips;

    /** By local member. */
    private final List<Batch> batches = new ArrayList<>();

    private @Nullable RunningJob running;
    private long number;
    private boolean transferring;
    private @Nullable Team team;
    private Team.@Nullable Collective collective;

    Chunk(Staging.Slot slot, int servers) {
        this.slot = slot;
        areaBytes = slot.sendArea().capacity();
        sent = new Shares(servers);
        received = new Shares(servers);
        strips = new Strips(slot.memory(), areaBytes);
    }

    Job job() {
        return requireNonNull(running).job();
    }

    boolean isLast() {
        return number == plan().chunks() - 1;
    }

    void postReads(RunningJob next, long chunk, Team itsTeam) {
        running = next;
        number = chunk;
        team = itsTeam;
        job().observer().onReading(slot.number(), number);
        resetBatches(Direction.READ);
        layOutSent();
        postBatches(Direction.READ);
    }

    /** Returns a rank that could not be read, or {@link Job#NO_RANK}. */
    int endReads() {
        job().observer().onExchanging(slot.number(), transferredBytes());
        endBatches();
        for (int local = 0; local < locals(); local++) {
            if (batches.get(local).hasFailed()) {
                return job().placement().rankOf(local);
            }
        }
        return Job.NO_RANK;
    }

    void postExchange() {
        if (plan().regroups() && !job().hasLostARank()) {
            strips.copyTo(sent);
        }
        layOutReceived();
        for (int peer = 0; peer < plan().peers(); peer++) {
            if (sent.bytes(peer) > 0) {
                slot.sendArea().putInt(statusOffset(sent, peer), job().lostRank());
            }
        }
        collective = requireNonNull(running).hasEqualShares()
                ? requireNonNull(team).postEqual(slot.sendArea(), slot.receiveArea(), sent.bytes(0))
                : requireNonNull(team).postUnequal(slot.sendArea(), sent, slot.receiveArea(), received);
    }

    boolean testExchange() {
        return requireNonNull(collective).test();
    }

    /** Returns a rank that another server's share names as lost, or {@link Job#NO_RANK}. */
    int endExchange() {
        job().observer().onWriting(slot.number());
        int lostRank = Job.NO_RANK;
        for (int peer = 0; peer < plan().peers() && lostRank == Job.NO_RANK; peer++) {
            if (received.bytes(peer) > 0) {
                lostRank = slot.receiveArea().getInt(statusOffset(received, peer));
            }
        }
        return lostRank;
    }

    void postWrites() {
        resetBatches(Direction.WRITE);
        if (!job().hasLostARank()) {
            addWrites();
            postBatches(Direction.WRITE);
        }
    }

    /** Gives up the slot. A write that has failed harms no other rank: its own session has ended. */
    Staging.Slot endWrites() {
        job().observer().onWritten(slot.number(), transferredBytes());
        endBatches();
        running = null;
        collective = null;
        return slot;
    }

    boolean transfersHaveEnded() {
        for (int local = 0; local < locals(); local++) {
            if (!batches.get(local).hasEnded()) {
                return false;
            }
        }
        return true;
    }

    List<Integer> ranksTransferring() {
        return IntStream.range(0, locals())
                .filter(local -> !batches.get(local).hasEnded())
                .mapToObj(job().placement()::rankOf)
                .toList();
    }

    /** Places the share for each peer in the send area, and adds the reads that fill it. */
    private void layOutSent() {
        Plan plan = plan();
        long start = plan.sliceStart(number);
        int locals = locals();
        if (plan.regroups()) {
            strips.beginReads(plan.peers(), locals);
        }
        int offset = 0;
        for (int peer = 0; peer < plan.peers(); peer++) {
            int shareOffset = offset;
            int[] destinations = membersOf(peer);
            for (int local = 0; local < locals; local++) {
                HostBuffer buffer = job().request(local).send();
                for (int member : destinations) {
                    int bytes = plan.sliceBytesOf(buffer.blockBytes(member), start);
                    if (bytes > 0) {
                        int target = plan.regroups() ? strips.reserve(local, peer, bytes) : offset;
                        addTransfer(local, target, buffer.blockAddress(member) + start, bytes);
                        offset += bytes;
                    }
                }
            }
            offset = place(sent, peer, shareOffset, offset - shareOffset);
        }
    }

    /** Places the share from each peer in the receive area. */
    private void layOutReceived() {
        int offset = 0;
        for (int peer = 0; peer < plan().peers(); peer++) {
            offset = place(received, peer, offset, isExchanged(peer) ? bytesFrom(membersOf(peer)) : 0);
        }
    }

    private int bytesFrom(int[] sources) {
        Plan plan = plan();
        long start = plan.sliceStart(number);
        if (requireNonNull(running).ticket().even()) {
            return sources.length * locals() * plan.sliceBytesOf(plan.largestBytes(), start);
        }
        int bytes = 0;
        for (int local = 0; local < locals(); local++) {
            HostBuffer buffer = job().request(local).receive();
            for (int member : sources) {
                bytes += plan.sliceBytesOf(buffer.blockBytes(member), start);
            }
        }
        return bytes;
    }

    private void addWrites() {
        Plan plan = plan();
        Job job = job();
        long start = plan.sliceStart(number);
        int locals = locals();
        for (int peer = 0; peer < plan.peers(); peer++) {
            int offset = isExchanged(peer) ? areaBytes + received.offset(peer) : sent.offset(peer);
            for (int member : membersOf(peer)) {
                for (int local = 0; local < locals; local++) {
                    HostBuffer buffer = job.request(local).receive();
                    int bytes = plan.sliceBytesOf(buffer.blockBytes(member), start);
                    if (bytes > 0) {
                        int source = plan.regroups() ? strips.copyFrom(offset, local, bytes) : offset;
                        addTransfer(local, source, buffer.blockAddress(member) + start, bytes);
                        offset += bytes;
                    }
                }
            }
        }
    }

    /** Returns where the next share may begin. */
    private int place(Shares shares, int peer, int offset, int dataBytes) {
        int shareBytes = Plan.shareBytes(dataBytes);
        if (shareBytes > areaBytes - offset) {
            throw new IllegalStateException("chunk " + number + " of " + plan() + " overruns its slot");
        }
        shares.set(peer, offset, isExchanged(peer) ? shareBytes : 0);
        return offset + shareBytes;
    }

    private static int statusOffset(Shares shares, int peer) {
        return shares.offset(peer) + shares.bytes(peer) - Plan.STATUS_BYTES;
    }

    /** A peer's members, if it is in this chunk's window. */
    private int[] membersOf(int peer) {
        Placement placement = job().placement();
        return plan().pairs(number, placement.self(), peer) ? placement.membersOf(peer) : NOBODY;
    }

    private boolean isExchanged(int peer) {
        return peer != job().placement().self() || plan().regroups();
    }

    private void resetBatches(Direction direction) {
        while (batches.size() < locals()) {
            batches.add(new Batch(slot.region()));
        }
        for (int local = 0; local < locals(); local++) {
            batches.get(local).reset(direction);
        }
    }

    private void addTransfer(int local, int slotOffset, long hostAddress, int bytes) {
        batches.get(local).add(slot.memory().address() + slotOffset, hostAddress, bytes);
    }

    private void postBatches(Direction direction) {
        Job job = job();
        if (job.hasLostARank()) {
            return;
        }
        transferring = true;
        job.onTransfersPosted();
        for (int local = 0; local < locals(); local++) {
            Request request = job.request(local);
            batches.get(local)
                    .post(job.session(local), direction == Direction.READ ? request.send() : request.receive());
        }
    }

    private long transferredBytes() {
        long bytes = 0;
        for (int local = 0; transferring && local < locals(); local++) {
            bytes += batches.get(local).bytes();
        }
        return bytes;
    }

    private void endBatches() {
        if (transferring) {
            transferring = false;
            job().onTransfersEnded();
        }
    }

    private Plan plan() {
        return requireNonNull(running).plan();
    }

    private int locals() {
        return job().placement().locals();
    }
}
