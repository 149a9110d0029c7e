package dev.bluejay.server.route.direct;

import dev.bluejay.protocol.Keys;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Slots.Slot;
import dev.bluejay.server.session.Batch;
import dev.bluejay.server.session.Connection;
import dev.bluejay.transport.Direction;
import java.util.ArrayList;
import java.util.List;

/** One slot's worth of one member's blocks: a read from that member, and then a write to each local member in it. */
final class DirectChunk {
    /** Enough for any blocks that are worth a write each. */
    private static final int MOST_RECEIVERS = 16;

    final Slot slot;

    private final Batch read;
    private final List<Batch> writes = new ArrayList<>();
    private final int[] receivers = new int[MOST_RECEIVERS];
    private int receiverCount;
    private int bytes;

    DirectChunk(Slot slot) {
        this.slot = slot;
        read = new Batch(slot.region());
    }

    void clear() {
        read.reset(Direction.READ);
        receiverCount = 0;
        bytes = 0;
    }

    int bytes() {
        return bytes;
    }

    int roomBytes() {
        return receiverCount == MOST_RECEIVERS ? 0 : (int) slot.memory().byteSize() - bytes;
    }

    /** Blocks that follow each other at their sender become one read. */
    void add(long sourceAddress, int local, long targetAddress, int length) {
        if (receiverCount == writes.size()) {
            writes.add(new Batch(slot.region()));
        }
        long address = slot.memory().address() + bytes;
        read.add(address, sourceAddress, length);
        Batch write = writes.get(receiverCount);
        write.reset(Direction.WRITE);
        write.add(address, targetAddress, length);
        receivers[receiverCount++] = local;
        bytes += length;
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

    /** A local member whose write is still open, or -1. */
    int findOpenWrite() {
        for (int i = 0; i < receiverCount; i++) {
            if (!writes.get(i).hasEnded()) {
                return receivers[i];
            }
        }
        return -1;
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
