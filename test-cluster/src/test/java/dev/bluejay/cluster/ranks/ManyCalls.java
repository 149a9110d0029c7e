package dev.bluejay.cluster.ranks;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.RegisteredBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;

/** More calls at once than a server keeps for a rank. */
public final class ManyCalls extends Ranks {
    public static final int CALLS = 70_000;

    public static void main(String[] args) throws Exception {
        new ManyCalls().runCases(args);
    }

    /** Rank 0 has posted them all before any other rank posts one. */
    void allOutstanding() throws MPIException {
        int rank = world.getRank();
        int ranks = world.getSize();
        long bytes = JAVA_INT.byteSize() * ranks;
        try (RegisteredBuffer send = bluejay.allocate(CALLS * bytes);
                RegisteredBuffer receive = bluejay.allocate(CALLS * bytes)) {
            for (int block = 0; block < CALLS * ranks; block++) {
                send.segment().setAtIndex(JAVA_INT, block, block * ranks + rank);
            }
            if (rank != 0) {
                world.barrier();
            }
            List<OffloadRequest> requests = new ArrayList<>();
            for (long offset = 0; offset < CALLS * bytes; offset += bytes) {
                requests.add(bluejay.iAllToAll(
                        send.segment().asSlice(offset, bytes),
                        1,
                        MPI.INT,
                        receive.segment().asSlice(offset, bytes),
                        1,
                        MPI.INT));
            }
            if (rank == 0) {
                world.barrier();
            }
            requests.reversed().forEach(OffloadRequest::waitFor);
            for (int block = 0; block < CALLS * ranks; block++) {
                int sender = block % ranks;
                int expected = (block - sender + rank) * ranks + sender;
                Check.that(receive.segment().getAtIndex(JAVA_INT, block) == expected, "each block is its sender's");
            }
        }
    }
}
