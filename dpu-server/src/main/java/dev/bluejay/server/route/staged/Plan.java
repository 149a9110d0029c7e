package dev.bluejay.server.route.staged;

import org.jspecify.annotations.Nullable;

/**
 * How a job is cut into chunks, the same on all its servers. A chunk is one slice of every block that is exchanged with
 * one window of peers. What one server sends to one peer in a chunk is a <em>share</em>.
 *
 * @param largestBytes the job's largest block
 * @param sliceBytes how much of each block a chunk holds
 * @param windowPeers how many peers a chunk has shares for
 */
record Plan(int peers, long largestBytes, int sliceBytes, int windowPeers) {
    /** A share ends in a word that names a lost rank, if its data is not to be trusted. */
    static final int STATUS_BYTES = Integer.BYTES;

    /** Shares begin on cache lines. */
    private static final int SHARE_ALIGNMENT = 64;

    /** Large enough to amortize a message, and small enough that a chunk stays in the cache from read to write. */
    private static final int TARGET_SHARE_BYTES = 128 << 10;

    /** Below this, the cost of a transfer is in posting it and not in its bytes. */
    private static final int SMALL_BLOCK_BYTES = 8 << 10;

    /**
     * Chooses the plan for a job, or none if not even one byte of each block fits.
     *
     * @param mostLocals the most members that any one server holds
     * @param areaBytes the least that any server can send in one chunk
     */
    static @Nullable Plan choose(int peers, int mostLocals, int areaBytes, long largestBytes) {
        long blocksPerShare = (long) mostLocals * mostLocals;
        long fittingBytes = ((areaBytes & -SHARE_ALIGNMENT) - STATUS_BYTES) / blocksPerShare;
        if (fittingBytes < 1) {
            return null;
        }
        long wantedBytes = Math.max(TARGET_SHARE_BYTES / blocksPerShare, 2L * SMALL_BLOCK_BYTES);
        int sliceBytes = Math.clamp(largestBytes, 1, (int) Math.min(wantedBytes, fittingBytes));
        int windowPeers = Math.min(peers, areaBytes / shareBytes((int) (blocksPerShare * sliceBytes)));
        return new Plan(peers, largestBytes, sliceBytes, windowPeers);
    }

    /** The size of a share with this much data. One with none is not sent at all. */
    static int shareBytes(int dataBytes) {
        return dataBytes == 0 ? 0 : Math.ceilDiv(dataBytes + STATUS_BYTES, SHARE_ALIGNMENT) * SHARE_ALIGNMENT;
    }

    long chunks() {
        return Math.multiplyExact(Math.ceilDiv(largestBytes, sliceBytes), windows());
    }

    /** Whether blocks are so small that it pays to move each host's buffer whole, and sort them in staging. */
    boolean regroups() {
        return largestBytes <= SMALL_BLOCK_BYTES;
    }

    int windows() {
        return Math.ceilDiv(peers, windowPeers);
    }

    /** How much of a block of this size the slice that begins there holds. */
    int sliceBytesOf(long blockBytes, long sliceStart) {
        return Math.clamp(blockBytes - sliceStart, 0, sliceBytes);
    }

    /** Where in each block the chunk's slice begins. */
    long sliceStart(long chunk) {
        return chunk / windows() * sliceBytes;
    }

    /** Whether two peers exchange in this chunk. Their sum decides, so both come to the same answer. */
    boolean pairs(long chunk, int peer, int other) {
        return (peer + other) % peers / windowPeers == chunk % windows();
    }
}
