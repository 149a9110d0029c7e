package dev.bluejay.cluster.ranks;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.BluejayException;
import mpi.MPI;
import mpi.MPIException;

/** Exchanges until something ends it, and says what each rank saw. */
public final class Endless {
    private Endless() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.getRank();
        try (Bluejay bluejay = Bluejay.open(MPI.COMM_WORLD)) {
            Alltoall.exchange(bluejay, MPI.COMM_WORLD, 1, false);
            System.out.println(
                    "rank " + rank + " is process " + ProcessHandle.current().pid());
            while (true) {
                Alltoall.exchange(bluejay, MPI.COMM_WORLD, 4 << 20, false);
            }
        } catch (BluejayException e) {
            System.out.println("rank " + rank + " saw: " + e.getMessage());
            System.exit(3);
        }
    }
}
