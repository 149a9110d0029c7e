package dev.bluejay.cluster.ranks;

import dev.bluejay.client.Bluejay;
import java.lang.reflect.InvocationTargetException;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** A program of named cases. Each argument names a method, which all ranks run; rank 0 then says that it passed. */
abstract class Ranks {
    final Intracomm world = MPI.COMM_WORLD;
    int rank;
    int ranks;
    Bluejay bluejay;

    final void runCases(String[] names) throws MPIException, ReflectiveOperationException {
        MPI.InitThread(names, MPI.THREAD_MULTIPLE);
        rank = world.getRank();
        ranks = world.getSize();
        bluejay = Bluejay.open(world);
        for (String name : names) {
            try {
                getClass().getDeclaredMethod(name).invoke(this);
            } catch (InvocationTargetException e) {
                throw new IllegalStateException(name + " failed on rank " + rank, e.getCause());
            }
            world.barrier();
            if (rank == 0) {
                System.out.println("passed " + name);
            }
        }
        bluejay.close();
        MPI.Finalize();
    }
}
