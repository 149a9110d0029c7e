package dev.bluejay.client;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/**
 * A communicator whose alltoalls the servers carry out. Once every rank has posted, the data arrives with no further
 * call on any of them.
 *
 * {@snippet :
 * try (Bluejay world = Bluejay.open(MPI.COMM_WORLD);
 *         RegisteredBuffer send = world.allocate(bytes);
 *         RegisteredBuffer receive = world.allocate(bytes)) {
 *     OffloadRequest request = world.iAllToAll(send.segment(), n, MPI.DOUBLE, receive.segment(), n, MPI.DOUBLE);
 *     compute();
 *     request.waitFor();
 * }
 * }
 *
 * <p>The calls mean what they do in MPI: all ranks make them in one order, counts are in elements per rank, and a
 * buffer belongs to its request until that ends. A buffer is native memory, or null if it has no elements. As in
 * mpi.jar, a {@link Buffer} is used from index 0 whatever its position. A datatype is a predefined one without padding.
 *
 * <p>A call with bad arguments throws a {@link BluejayException}, and the other ranks' requests for that call fail with
 * the same cause. Later calls work. These calls count as MPI calls for MPI's thread level.
 */
public final class Bluejay implements AutoCloseable {
    private final Group group;

    private Bluejay(Group group) {
        this.group = group;
    }

    /**
     * Opens a communicator for offload. This is collective, and the first call in a process connects it to its server.
     *
     * @throws BluejayException on all ranks, if any cannot reach its server
     */
    public static Bluejay open(Intracomm comm) throws MPIException {
        return new Bluejay(GroupOpener.open(comm));
    }

    /**
     * Allocates zeroed memory that stays registered from one call to the next, on any communicator. Other memory is
     * registered for each call, which on an RDMA device takes time in proportion to its size.
     */
    public RegisteredBuffer allocate(long bytes) {
        return group.memory().allocate(bytes);
    }

    /** Starts an {@code MPI_Ialltoall}. */
    public OffloadRequest iAllToAll(
            @Nullable MemorySegment send,
            long sendCount,
            Datatype sendType,
            @Nullable MemorySegment receive,
            long receiveCount,
            Datatype receiveType) {
        return group.post(
                new Call(Side.even(send, sendCount, sendType), Side.even(receive, receiveCount, receiveType)));
    }

    /** Starts an {@code MPI_Ialltoall}. */
    public OffloadRequest iAllToAll(
            @Nullable Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int receiveCount,
            Datatype receiveType) {
        return iAllToAll(whole(send), sendCount, sendType, whole(receive), receiveCount, receiveType);
    }

    /** Starts an {@code MPI_Ialltoall} in place. */
    public OffloadRequest iAllToAll(@Nullable MemorySegment buffer, long count, Datatype type) {
        return group.post(Call.inPlace(Side.even(buffer, count, type)));
    }

    /** Starts an {@code MPI_Ialltoall} in place. */
    public OffloadRequest iAllToAll(@Nullable Buffer buffer, int count, Datatype type) {
        return iAllToAll(whole(buffer), count, type);
    }

    /** Starts an {@code MPI_Ialltoallv}. Displacements are in elements, and the arrays may be reused at once. */
    public OffloadRequest iAllToAllv(
            @Nullable MemorySegment send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype sendType,
            @Nullable MemorySegment receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return group.post(new Call(
                Side.uneven(send, sendCounts, sendDisplacements, sendType, group.size()),
                Side.uneven(receive, receiveCounts, receiveDisplacements, receiveType, group.size())));
    }

    /** Starts an {@code MPI_Ialltoallv}. Displacements are in elements, and the arrays may be reused at once. */
    public OffloadRequest iAllToAllv(
            @Nullable Buffer send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype sendType,
            @Nullable Buffer receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return iAllToAllv(
                whole(send),
                sendCounts,
                sendDisplacements,
                sendType,
                whole(receive),
                receiveCounts,
                receiveDisplacements,
                receiveType);
    }

    /** Starts an {@code MPI_Ialltoallv} in place. */
    public OffloadRequest iAllToAllv(@Nullable MemorySegment buffer, int[] counts, int[] displacements, Datatype type) {
        return group.post(Call.inPlace(Side.uneven(buffer, counts, displacements, type, group.size())));
    }

    /** Starts an {@code MPI_Ialltoallv} in place. */
    public OffloadRequest iAllToAllv(@Nullable Buffer buffer, int[] counts, int[] displacements, Datatype type) {
        return iAllToAllv(whole(buffer), counts, displacements, type);
    }

    /**
     * Waits until this rank's requests have ended, and frees the group. It is not collective, and leaves the
     * communicator as it is. A request that failed still says so when it is tested.
     */
    @Override
    public void close() {
        group.close();
    }

    private static MemorySegment whole(@Nullable Buffer buffer) {
        return buffer == null
                ? MemorySegment.NULL
                : MemorySegment.ofBuffer(buffer.duplicate().clear());
    }
}
