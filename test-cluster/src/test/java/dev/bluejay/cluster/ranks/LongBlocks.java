package dev.bluejay.cluster.ranks;

import mpi.MPIException;

/** Blocks that no single work request of Soft-RoCE can move. */
public final class LongBlocks extends Ranks {
    public static void main(String[] args) throws Exception {
        new LongBlocks().runCases(args);
    }

    void aboveEightMebibytes() throws MPIException {
        Alltoall.exchange(bluejay, world, (8 << 20) + 4099, false);
    }
}
