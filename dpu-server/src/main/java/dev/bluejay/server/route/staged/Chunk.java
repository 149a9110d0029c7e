package dev.bluejay.server.route.staged;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Slots.Slot;
import dev.bluejay.server.session.Batch;
import dev.bluejay.transport.Direction;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where one chunk's bytes lie in its slot, as a batch of transfers for each host and a share for each server. A share
 * holds its slices in the order of source, then destination. A chunk writes the same slice of the same blocks that it has
 * finished reading, which is what makes calls in place safe.
 *
 * <p>Large slices go straight between a host and their place in a share, and a server's own share stays out of the
 * exchange, which would copy it. Small ones pass through {@link Strips}.
 *
 * <p>Where blocks are shared, a server has one share for all its peers, with one slice from each sender.
 */
final class Chunk {
    private static final int[] NOBODY = {};

    final Slot slot;
    final Shares sent;
    final Shares received;

    /** By local member. There may be more than the job has. */
    final List<Batch> batches = new ArrayList<>();

    // These are the route's to keep.
    boolean transferring;

    Team.@Nullable Collective collective;

    private final int areaBytes;
    private final Strips strips;
    private @Nullable RunningJob running;
    private long number;

    Chunk(Slot slot, int servers) {
        this.slot = slot;
        areaBytes = slot.sendArea().capacity();
        sent = new Shares(servers);
        received = new Shares(servers);
        strips = new Strips(slot.memory(), areaBytes);
    }

    RunningJob running() {
        return requireNonNull(running);
    }

    Job job() {
        return running().job();
    }

    Team team() {
        return running().team();
    }

    boolean isLast() {
        return number == plan().chunks() - 1;
    }

    boolean hasEqualShares() {
        return running().hasEqualShares();
    }

    /** Makes this a chunk of the job: places the share for each peer in the send area, with the reads that fill it. */
    void layOutReads(RunningJob next, long chunk) {
        running = next;
        number = chunk;
        resetBatches(Direction.READ);
        if (sharesBlocks()) {
            layOutOneShare();
        } else {
            layOutShareForEach();
        }
    }

    private void layOutOneShare() {
        Plan plan = plan();
        long slice = plan.sliceOf(number);
        int offset = 0;
        for (int local = 0; local < locals(); local++) {
            int member = job().placement().memberOf(local);
            HostBuffer buffer = job().request(local).send();
            long blockBytes = job().collective().sends(member) ? buffer.blockBytes(member) : 0;
            int bytes = plan.sliceBytesOf(blockBytes, slice);
            if (bytes > 0) {
                addTransfer(local, offset, buffer.blockAddress(member) + plan.sliceStart(blockBytes, slice), bytes);
                offset += bytes;
            }
        }
        for (int peer = 0; peer < plan.peers(); peer++) {
            place(sent, peer, 0, membersOf(peer).length == 0 ? 0 : offset);
        }
    }

    private void layOutShareForEach() {
        Plan plan = plan();
        long slice = plan.sliceOf(number);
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
                    long blockBytes = buffer.blockBytes(member);
                    int bytes = plan.sliceBytesOf(blockBytes, slice);
                    if (bytes > 0) {
                        int target = plan.regroups() ? strips.reserve(local, peer, bytes) : offset;
                        addTransfer(
                                local, target, buffer.blockAddress(member) + plan.sliceStart(blockBytes, slice), bytes);
                        offset += bytes;
                    }
                }
            }
            offset = place(sent, peer, shareOffset, offset - shareOffset);
        }
    }

    /** Completes the shares once they are read, and places the share from each peer in the receive area. */
    void layOutExchange() {
        if (plan().regroups() && sharesBlocks()) {
            strips.beginWrites(locals());
        } else if (plan().regroups() && !job().hasLostARank()) {
            strips.copyTo(sent);
        }
        int offset = 0;
        for (int peer = 0; peer < plan().peers(); peer++) {
            if (sent.bytes(peer) > 0) {
                slot.sendArea().putInt(statusOffset(sent, peer), job().lostRank());
            }
            offset = place(received, peer, offset, isExchanged(peer) ? bytesFrom(membersOf(peer)) : 0);
        }
    }

    /** Finds the writes that empty the shares which have come. */
    void layOutWrites() {
        resetBatches(Direction.WRITE);
        Plan plan = plan();
        for (int peer = 0; peer < plan.peers(); peer++) {
            int offset = isExchanged(peer) ? areaBytes + received.offset(peer) : sent.offset(peer);
            for (int member : membersOf(peer)) {
                for (int local = 0; local < locals(); local++) {
                    int bytes = sliceBytesFrom(member, local);
                    if (bytes > 0 && !(sharesBlocks() && job().placement().memberOf(local) == member)) {
                        addWrite(member, local, offset, bytes);
                    }
                    offset += sharesBlocks() && local < locals() - 1 ? 0 : bytes;
                }
            }
        }
    }

    /** A rank that could not be read, or written, in the last transfers; or {@link Job#NO_RANK}. */
    int findUnreachedRank() {
        for (int local = 0; local < locals(); local++) {
            if (batches.get(local).hasFailed()) {
                return job().placement().rankOf(local);
            }
        }
        return Job.NO_RANK;
    }

    /** A rank that the status word of a share names as lost, or {@link Job#NO_RANK}. */
    int findRankNamedLost() {
        int lostRank = Job.NO_RANK;
        for (int peer = 0; peer < plan().peers() && lostRank == Job.NO_RANK; peer++) {
            if (received.bytes(peer) > 0) {
                lostRank = slot.receiveArea().getInt(statusOffset(received, peer));
            }
        }
        return lostRank;
    }

    /** Lets go of the job, whose tables may be large. */
    void clear() {
        running = null;
        collective = null;
    }

    long transferredBytes() {
        long bytes = 0;
        for (int local = 0; transferring && local < locals(); local++) {
            bytes += batches.get(local).bytes();
        }
        return bytes;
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

    private void addWrite(int member, int local, int offset, int bytes) {
        Plan plan = plan();
        HostBuffer buffer = job().request(local).receive();
        long start = plan.sliceStart(buffer.blockBytes(member), plan.sliceOf(number));
        int source = plan.regroups() ? strips.copyFrom(offset, local, bytes) : offset;
        addTransfer(local, source, buffer.blockAddress(member) + start, bytes);
    }

    private int bytesFrom(int[] sources) {
        Plan plan = plan();
        if (running().ticket().even() && !sharesBlocks()) {
            return sources.length * locals() * plan.sliceBytesOf(plan.largestBytes(), plan.sliceOf(number));
        }
        int bytes = 0;
        for (int local = 0; local < (sharesBlocks() ? 1 : locals()); local++) {
            for (int member : sources) {
                bytes += sliceBytesFrom(member, local);
            }
        }
        return bytes;
    }

    private int sliceBytesFrom(int member, int local) {
        long blockBytes = job().collective().sends(member)
                ? job().request(local).receive().blockBytes(member)
                : 0;
        return plan().sliceBytesOf(blockBytes, plan().sliceOf(number));
    }

    private boolean sharesBlocks() {
        return job().collective().sharesBlocks();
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

    private Plan plan() {
        return running().plan();
    }

    private int locals() {
        return job().placement().locals();
    }
}
