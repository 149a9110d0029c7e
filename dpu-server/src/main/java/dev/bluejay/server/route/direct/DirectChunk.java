package dev.bluejay.server.route.direct;

import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Limits;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Slots.Slot;
import dev.bluejay.server.session.Batch;
import dev.bluejay.server.session.Connection;
import dev.bluejay.transport.Direction;
import java.util.ArrayList;
import java.util.List;

/** One slot's worth of one member's blocks: a read from that member, and then a write to each local member in it. */
final class DirectChunk {
    /** The local member from which another server takes what this one passes on. */
    static final int RELAY = 0;

    /** The end of a slot that a shared part leaves free: a byte for each lane, and a whole cache line. */
    static final int SCRATCH_BYTES = Math.max(Limits.LANES, 64);

    /** Enough for any blocks that are worth a write each. */
    private static final int MOST_BLOCKS = 16;

    private static final long NO_PART = -1;

    final Slot slot;

    private final Batch read;
    private final Batch flush;
    private final List<Batch> writes = new ArrayList<>();
    private final int[] receivers = new int[Limits.SESSIONS];
    private int receiverCount;
    private int bytes;
    private int lastReadBytes;
    private long partOffset;

    DirectChunk(Slot slot) {
        this.slot = slot;
        read = new Batch(slot.region());
        flush = new Batch(slot.region());
    }

    void clear() {
        read.reset(Direction.READ);
        flush.reset(Direction.READ);
        receiverCount = 0;
        bytes = 0;
        partOffset = NO_PART;
    }

    int bytes() {
        return bytes;
    }

    int roomBytes() {
        return receiverCount == MOST_BLOCKS || partOffset != NO_PART
                ? 0
                : (int) slot.memory().byteSize() - bytes;
    }

    /** Blocks that follow each other at their sender become one read. */
    void addRead(long sourceAddress, int length) {
        read.add(slot.memory().address() + bytes, sourceAddress, length);
        bytes += length;
        lastReadBytes = length;
    }

    /** Gives a local member the bytes of the last read that was added. */
    void addWrite(int local, long targetAddress) {
        if (receiverCount == writes.size()) {
            writes.add(new Batch(slot.region()));
        }
        Batch write = writes.get(receiverCount);
        write.reset(Direction.WRITE);
        write.add(slot.memory().address() + bytes - lastReadBytes, targetAddress, lastReadBytes);
        receivers[receiverCount++] = local;
    }

    /** The chunk is the part of a shared block at this offset, and takes nothing more. */
    void holdOnePart(long offset) {
        partOffset = offset;
    }

    long partOffset() {
        return partOffset;
    }

    void postRead(Connection sender, Keys keys) {
        read.post(sender, keys, 0);
    }

    boolean readHasEnded() {
        return read.hasEnded();
    }

    boolean readHasFailed() {
        return read.hasFailed();
    }

    void postWrites(Job job) {
        for (int i = 0; i < receiverCount; i++) {
            writes.get(i)
                    .post(job.session(receivers[i]), job.request(receivers[i]).receive());
        }
    }

    /** Follows the writes of a part that is to be passed on. */
    void postFlush(Job job) {
        long scratchAddress = slot.memory().address() + slot.memory().byteSize() - SCRATCH_BYTES;
        flush.postBehind(
                writes.get(RELAY), job.session(RELAY), job.request(RELAY).send(), scratchAddress);
    }

    /** Once the writes have ended: whether the part is in the relay's memory. */
    boolean hasReachedRelay() {
        return !writes.get(RELAY).hasFailed() && !flush.hasFailed();
    }

    /** A local member whose write is still open, or -1. */
    int findOpenWrite() {
        for (int i = 0; i < receiverCount; i++) {
            if (!writes.get(i).hasEnded()) {
                return receivers[i];
            }
        }
        return flush.hasEnded() ? -1 : RELAY;
    }

    /** What the writes that have ended well have moved. */
    long writtenBytes() {
        long written = 0;
        for (int i = 0; i < receiverCount; i++) {
            written += writes.get(i).hasFailed() ? 0 : writes.get(i).bytes();
        }
        return written;
    }
}
