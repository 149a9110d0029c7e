package dev.bluejay.cluster.ranks;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import java.lang.foreign.Arena;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Makes some calls, and then one that the last rank joins only after rank 0 has been given a line of input. */
public final class Straggler {
    public static final int PROMPT_CALLS = 5;
    public static final int BLOCK_BYTES = 1 << 20;

    private Straggler() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        try (Bluejay bluejay = Bluejay.open(world)) {
            for (int call = 0; call < PROMPT_CALLS; call++) {
                Alltoall.exchange(bluejay, world, BLOCK_BYTES, false);
            }
            exchangeLate(bluejay, world);
        }
        MPI.Finalize();
    }

    private static void exchangeLate(Bluejay bluejay, Intracomm world) throws MPIException {
        try (Arena arena = Arena.ofConfined()) {
            Alltoall alltoall = new Alltoall(arena, world, BLOCK_BYTES, BLOCK_BYTES, false);
            OffloadRequest request = world.getRank() == world.getSize() - 1 ? null : alltoall.post(bluejay);
            world.barrier();
            if (world.getRank() == 0) {
                IO.println("holding");
                IO.readln();
            }
            world.barrier();
            (request == null ? alltoall.post(bluejay) : request).waitFor();
            alltoall.verify();
        }
    }
}
