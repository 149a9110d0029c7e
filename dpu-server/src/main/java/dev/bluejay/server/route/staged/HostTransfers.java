package dev.bluejay.server.route.staged;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Staging;
import dev.bluejay.server.route.staged.ChunkLayout.Pieces;
import dev.bluejay.server.session.Batch;
import dev.bluejay.transport.Direction;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Moves a chunk's pieces between one slot and the local hosts, in one batch for each.
 *
 * <p>Large pieces go straight between a host and their place in a share. Small ones would cost a transfer each that
 * way, so they pass through a strip for each host, in the host's own order, in which neighbours merge into one
 * transfer. The strips borrow whichever area the exchange is not using: the receive area before it, the send area
 * after.
 */
final class HostTransfers {
    final Pieces direct = this::addDirect;
    final Pieces readWhole = this::addRead;
    final Pieces sortForSending = this::copyFromStrip;
    final Pieces writeWhole = this::copyAndAddWrite;

    private final Staging.Slot slot;
    private final List<Batch> batches = new ArrayList<>();
    private int[] stripEnds = new int[0];
    private int stripsOffset;
    private int locals;
    private long addedBytes;

    HostTransfers(Staging.Slot slot) {
        this.slot = slot;
    }

    /** Empties the batches, ready for the pieces. */
    void begin(Job job, Direction direction) {
        locals = job.placement().locals();
        addedBytes = 0;
        while (batches.size() < locals) {
            batches.add(new Batch(slot.region()));
            stripEnds = Arrays.copyOf(stripEnds, batches.size());
        }
        for (int local = 0; local < locals; local++) {
            HostBuffer buffer = direction == Direction.READ
                    ? job.request(local).send()
                    : job.request(local).receive();
            batches.get(local).reset(direction, buffer);
        }
        stripsOffset = direction == Direction.READ ? slot.sendArea().capacity() : 0;
        rewind();
    }

    /** Goes back to the start of each strip. */
    void rewind() {
        for (int local = 0; local < locals; local++) {
            stripEnds[local] = stripsOffset + local * (slot.sendArea().capacity() / locals);
        }
    }

    void post(Job job) {
        for (int local = 0; local < locals; local++) {
            job.session(local).post(batches.get(local));
        }
    }

    /** The size of the pieces since {@link #begin}. */
    long bytes() {
        return addedBytes;
    }

    boolean haveEnded() {
        for (int local = 0; local < locals; local++) {
            if (!hasEnded(local)) {
                return false;
            }
        }
        return true;
    }

    boolean hasEnded(int local) {
        return batches.get(local).hasEnded();
    }

    /** Returns a local member whose batch has failed, or -1. */
    int findFailed() {
        for (int local = 0; local < locals; local++) {
            if (batches.get(local).hasFailed()) {
                return local;
            }
        }
        return -1;
    }

    private void addDirect(int local, long hostAddress, int slotOffset, int bytes) {
        batches.get(local).add(slot.memory().address() + slotOffset, hostAddress, bytes);
        addedBytes += bytes;
    }

    private void addRead(int local, long hostAddress, int slotOffset, int bytes) {
        addDirect(local, hostAddress, nextInStrip(local, bytes), bytes);
    }

    private void copyFromStrip(int local, long hostAddress, int slotOffset, int bytes) {
        MemorySegment.copy(slot.memory(), nextInStrip(local, bytes), slot.memory(), slotOffset, bytes);
    }

    private void copyAndAddWrite(int local, long hostAddress, int slotOffset, int bytes) {
        int stripOffset = nextInStrip(local, bytes);
        MemorySegment.copy(slot.memory(), slotOffset, slot.memory(), stripOffset, bytes);
        addDirect(local, hostAddress, stripOffset, bytes);
    }

    private int nextInStrip(int local, int bytes) {
        int offset = stripEnds[local];
        stripEnds[local] += bytes;
        return offset;
    }
}
