package dev.bluejay.server.route.staged;

import org.jspecify.annotations.Nullable;

/**
 * How a job is cut into chunks, the same on all its servers. A chunk is one slice of every block that is exchanged with
 * one window of peers. What one server sends to one peer in a chunk is a <em>share</em>.
 *
 * @param largestBytes the job's largest block
 * @param sliceBytes how much of each block a chunk holds, unless the block needs more to end in time
 * @param slices into how many any block is cut at most
 * @param windowPeers how many peers a chunk has shares for
 */
record Plan(int peers, long largestBytes, int sliceBytes, long slices, int windowPeers) {
    /** A share ends in a word that names a lost rank, if its data is not to be trusted. */
    static final int STATUS_BYTES = Integer.BYTES;

    /** Shares begin on cache lines. */
    private static final int SHARE_ALIGNMENT = 64;

    /** Large enough to amortize a message, and small enough that a chunk stays in the cache from read to write. */
    private static final int TARGET_SHARE_BYTES = 128 << 10;

    /** What the blocks that are larger than the rest add to a chunk. */
    private static final int TARGET_EXTRA_BYTES = 512 << 10;

    /** Below this, the cost of a transfer is in posting it and not in its bytes. */
    private static final int SMALL_BLOCK_BYTES = 8 << 10;

    /**
     * Chooses the plan for a job, or none if not even one byte of each block fits.
     *
     * @param mostLocals the most members that any one server holds
     * @param areaBytes the least that any server can send in one chunk
     * @param mostBytes the most that any one server sends, or receives
     */
    static @Nullable Plan choose(int peers, int mostLocals, int areaBytes, long largestBytes, long mostBytes) {
        Plan byLargest = forLargestBlock(peers, mostLocals, areaBytes, largestBytes);
        if (byLargest == null || byLargest.regroups()) {
            return byLargest;
        }
        // A few blocks may hold most of the bytes. Then their slices grow, into half the area. A quarter is for the
        // plain slices, and the last for the padding of shares that have grown.
        Plan plain = forLargestBlock(peers, mostLocals, areaBytes / 4, largestBytes);
        if (plain == null) {
            return byLargest;
        }
        long slices = Math.ceilDiv(mostBytes, Math.min(TARGET_EXTRA_BYTES, areaBytes / 2));
        return slices < byLargest.chunks() / plain.windows()
                ? new Plan(peers, largestBytes, plain.sliceBytes, slices, plain.windowPeers)
                : byLargest;
    }

    private static @Nullable Plan forLargestBlock(int peers, int mostLocals, int areaBytes, long largestBytes) {
        long blocksPerShare = (long) mostLocals * mostLocals;
        long fittingBytes = ((areaBytes & -SHARE_ALIGNMENT) - STATUS_BYTES) / blocksPerShare;
        if (fittingBytes < 1) {
            return null;
        }
        long wantedBytes = Math.max(TARGET_SHARE_BYTES / blocksPerShare, 2L * SMALL_BLOCK_BYTES);
        int sliceBytes = Math.clamp(largestBytes, 1, (int) Math.min(wantedBytes, fittingBytes));
        int windowPeers = Math.min(peers, areaBytes / shareBytes((int) (blocksPerShare * sliceBytes)));
        return new Plan(peers, largestBytes, sliceBytes, Math.ceilDiv(largestBytes, sliceBytes), windowPeers);
    }

    /** The size of a share with this much data. One with none is not sent at all. */
    static int shareBytes(int dataBytes) {
        return dataBytes == 0 ? 0 : Math.ceilDiv(dataBytes + STATUS_BYTES, SHARE_ALIGNMENT) * SHARE_ALIGNMENT;
    }

    long chunks() {
        return Math.multiplyExact(slices, windows());
    }

    /** Whether blocks are so small that it pays to move each host's buffer whole, and sort them in staging. */
    boolean regroups() {
        return largestBytes <= SMALL_BLOCK_BYTES;
    }

    int windows() {
        return Math.ceilDiv(peers, windowPeers);
    }

    /** Which slice of each block the chunk holds. */
    long sliceOf(long chunk) {
        return chunk / windows();
    }

    /** How much of a block of this size the slice holds. */
    int sliceBytesOf(long blockBytes, long slice) {
        int fullBytes = fullSliceBytes(blockBytes);
        return Math.clamp(blockBytes - slice * fullBytes, 0, fullBytes);
    }

    /** Where in a block of this size the slice begins. */
    long sliceStart(long blockBytes, long slice) {
        return slice * fullSliceBytes(blockBytes);
    }

    private int fullSliceBytes(long blockBytes) {
        return blockBytes <= slices * sliceBytes ? sliceBytes : (int) Math.ceilDiv(blockBytes, slices);
    }

    /** Whether two peers exchange in this chunk. Their sum decides, so both come to the same answer. */
    boolean pairs(long chunk, int peer, int other) {
        return (peer + other) % peers / windowPeers == chunk % windows();
    }
}
