package dev.bluejay.server.route.staged;

import dev.bluejay.server.cluster.Shares;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Regroups small blocks, which would cost a transfer each on the way between a host and their place in a share. They
 * pass through a strip for each host instead, in the host's own order, in which neighbours merge into one transfer. The
 * strips borrow whichever area of the slot the exchange is not using: the receive area before it, the send area after.
 */
final class Strips {
    private final MemorySegment slot;
    private final int areaBytes;

    /** Where in the slot each local member's strip ends so far. */
    private int[] ends = {};

    /** How much has been read from each local member for each peer, by peer and then member. */
    private int[] runBytes = {};

    private int peers;
    private int locals;

    Strips(MemorySegment slot, int areaBytes) {
        this.slot = slot;
        this.areaBytes = areaBytes;
    }

    void beginReads(int peerCount, int localCount) {
        peers = peerCount;
        locals = localCount;
        ends = ends.length < locals ? new int[locals] : ends;
        runBytes = runBytes.length < peers * locals ? new int[peers * locals] : runBytes;
        Arrays.fill(runBytes, 0, peers * locals, 0);
        rewind(areaBytes);
    }

    /** For a chunk whose reads have needed no strips. */
    void beginWrites(int localCount) {
        beginReads(0, localCount);
        rewind(0);
    }

    /** Returns where a slice for this peer must be read to. */
    int reserve(int local, int peer, int bytes) {
        runBytes[peer * locals + local] += bytes;
        return advance(local, bytes);
    }

    /** Moves all that has been read to its shares, and so frees the strips for writing. */
    void copyTo(Shares sent) {
        rewind(areaBytes);
        for (int peer = 0; peer < peers; peer++) {
            int offset = sent.offset(peer);
            for (int local = 0; local < locals; local++) {
                int bytes = runBytes[peer * locals + local];
                MemorySegment.copy(slot, advance(local, bytes), slot, offset, bytes);
                offset += bytes;
            }
        }
        rewind(0);
    }

    /** Takes a slice that has been received, and returns where it must be written from. */
    int copyFrom(int offset, int local, int bytes) {
        int stripOffset = advance(local, bytes);
        MemorySegment.copy(slot, offset, slot, stripOffset, bytes);
        return stripOffset;
    }

    private void rewind(int areaOffset) {
        for (int local = 0; local < locals; local++) {
            ends[local] = areaOffset + local * (areaBytes / locals);
        }
    }

    private int advance(int local, int bytes) {
        ends[local] += bytes;
        return ends[local] - bytes;
    }
}
