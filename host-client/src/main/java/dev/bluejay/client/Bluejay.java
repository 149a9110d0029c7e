package dev.bluejay.client;

import dev.bluejay.protocol.Operation;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/**
 * A communicator whose alltoalls, broadcasts and allgathers the servers carry out. Once every rank has posted, the
 * data arrives with no further call on any of them.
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
 *
 * <p>A method whose name ends in {@code Init} makes a {@link PersistentRequest}. All ranks call these in one order too.
 * Bad arguments are reported by each {@link PersistentRequest#start}, so that the other ranks hear of them.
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
        return group.post(new Call(
                Operation.ALLTOALL,
                Side.even(send, sendCount, sendType),
                Side.even(receive, receiveCount, receiveType)));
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
        return group.post(Call.inPlace(Operation.ALLTOALL, Side.even(buffer, count, type)));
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
                Operation.ALLTOALL,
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
        return group.post(
                Call.inPlace(Operation.ALLTOALL, Side.uneven(buffer, counts, displacements, type, group.size())));
    }

    /** Starts an {@code MPI_Ialltoallv} in place. */
    public OffloadRequest iAllToAllv(@Nullable Buffer buffer, int[] counts, int[] displacements, Datatype type) {
        return iAllToAllv(whole(buffer), counts, displacements, type);
    }

    /** Starts an {@code MPI_Ialltoallw}. Displacements are in bytes, and the arrays may be reused at once. */
    public OffloadRequest iAllToAllw(
            @Nullable MemorySegment send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype[] sendTypes,
            @Nullable MemorySegment receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype[] receiveTypes) {
        return group.post(new Call(
                Operation.ALLTOALL,
                Side.mixed(send, sendCounts, sendDisplacements, sendTypes, group.size()),
                Side.mixed(receive, receiveCounts, receiveDisplacements, receiveTypes, group.size())));
    }

    /** Starts an {@code MPI_Ialltoallw}. Displacements are in bytes, and the arrays may be reused at once. */
    public OffloadRequest iAllToAllw(
            @Nullable Buffer send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype[] sendTypes,
            @Nullable Buffer receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype[] receiveTypes) {
        return iAllToAllw(
                whole(send),
                sendCounts,
                sendDisplacements,
                sendTypes,
                whole(receive),
                receiveCounts,
                receiveDisplacements,
                receiveTypes);
    }

    /** Starts an {@code MPI_Ialltoallw} in place. */
    public OffloadRequest iAllToAllw(
            @Nullable MemorySegment buffer, int[] counts, int[] displacements, Datatype[] types) {
        return group.post(
                Call.inPlace(Operation.ALLTOALL, Side.mixed(buffer, counts, displacements, types, group.size())));
    }

    /** Starts an {@code MPI_Ialltoallw} in place. */
    public OffloadRequest iAllToAllw(@Nullable Buffer buffer, int[] counts, int[] displacements, Datatype[] types) {
        return iAllToAllw(whole(buffer), counts, displacements, types);
    }

    /** Starts an {@code MPI_Ibcast}. The root's buffer may be read-only. */
    public OffloadRequest iBcast(@Nullable MemorySegment buffer, long count, Datatype type, int root) {
        return group.post(Call.inPlace(Operation.broadcast(root), Side.single(buffer, count, type)));
    }

    /** Starts an {@code MPI_Ibcast}. The root's buffer may be read-only. */
    public OffloadRequest iBcast(@Nullable Buffer buffer, int count, Datatype type, int root) {
        return iBcast(whole(buffer), count, type, root);
    }

    /** Starts an {@code MPI_Iallgather}. */
    public OffloadRequest iAllGather(
            @Nullable MemorySegment send,
            long sendCount,
            Datatype sendType,
            @Nullable MemorySegment receive,
            long receiveCount,
            Datatype receiveType) {
        return group.post(new Call(
                Operation.ALLGATHER,
                Side.single(send, sendCount, sendType),
                Side.even(receive, receiveCount, receiveType)));
    }

    /** Starts an {@code MPI_Iallgather}. */
    public OffloadRequest iAllGather(
            @Nullable Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int receiveCount,
            Datatype receiveType) {
        return iAllGather(whole(send), sendCount, sendType, whole(receive), receiveCount, receiveType);
    }

    /** Starts an {@code MPI_Iallgather} in place: each rank's block is where it is received. */
    public OffloadRequest iAllGather(@Nullable MemorySegment buffer, long count, Datatype type) {
        return group.post(Call.inPlace(Operation.ALLGATHER, Side.even(buffer, count, type)));
    }

    /** Starts an {@code MPI_Iallgather} in place: each rank's block is where it is received. */
    public OffloadRequest iAllGather(@Nullable Buffer buffer, int count, Datatype type) {
        return iAllGather(whole(buffer), count, type);
    }

    /** Starts an {@code MPI_Iallgatherv}. Displacements are in elements, and the arrays may be reused at once. */
    public OffloadRequest iAllGatherv(
            @Nullable MemorySegment send,
            long sendCount,
            Datatype sendType,
            @Nullable MemorySegment receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return group.post(new Call(
                Operation.ALLGATHER,
                Side.single(send, sendCount, sendType),
                Side.uneven(receive, receiveCounts, receiveDisplacements, receiveType, group.size())));
    }

    /** Starts an {@code MPI_Iallgatherv}. Displacements are in elements, and the arrays may be reused at once. */
    public OffloadRequest iAllGatherv(
            @Nullable Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return iAllGatherv(
                whole(send), sendCount, sendType, whole(receive), receiveCounts, receiveDisplacements, receiveType);
    }

    /** Starts an {@code MPI_Iallgatherv} in place: each rank's block is where it is received. */
    public OffloadRequest iAllGatherv(
            @Nullable MemorySegment buffer, int[] counts, int[] displacements, Datatype type) {
        return group.post(
                Call.inPlace(Operation.ALLGATHER, Side.uneven(buffer, counts, displacements, type, group.size())));
    }

    /** Starts an {@code MPI_Iallgatherv} in place: each rank's block is where it is received. */
    public OffloadRequest iAllGatherv(@Nullable Buffer buffer, int[] counts, int[] displacements, Datatype type) {
        return iAllGatherv(whole(buffer), counts, displacements, type);
    }

    /** Makes the request of an {@code MPI_Alltoall_init}. */
    public PersistentRequest allToAllInit(
            @Nullable MemorySegment send,
            long sendCount,
            Datatype sendType,
            @Nullable MemorySegment receive,
            long receiveCount,
            Datatype receiveType) {
        return group.init(new Call(
                Operation.ALLTOALL,
                Side.even(send, sendCount, sendType),
                Side.even(receive, receiveCount, receiveType)));
    }

    /** Makes the request of an {@code MPI_Alltoall_init}. */
    public PersistentRequest allToAllInit(
            @Nullable Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int receiveCount,
            Datatype receiveType) {
        return allToAllInit(whole(send), sendCount, sendType, whole(receive), receiveCount, receiveType);
    }

    /** Makes the request of an {@code MPI_Alltoall_init} in place. */
    public PersistentRequest allToAllInit(@Nullable MemorySegment buffer, long count, Datatype type) {
        return group.init(Call.inPlace(Operation.ALLTOALL, Side.even(buffer, count, type)));
    }

    /** Makes the request of an {@code MPI_Alltoall_init} in place. */
    public PersistentRequest allToAllInit(@Nullable Buffer buffer, int count, Datatype type) {
        return allToAllInit(whole(buffer), count, type);
    }

    /** Makes the request of an {@code MPI_Alltoallv_init}. */
    public PersistentRequest allToAllvInit(
            @Nullable MemorySegment send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype sendType,
            @Nullable MemorySegment receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return group.init(new Call(
                Operation.ALLTOALL,
                Side.uneven(send, sendCounts, sendDisplacements, sendType, group.size()),
                Side.uneven(receive, receiveCounts, receiveDisplacements, receiveType, group.size())));
    }

    /** Makes the request of an {@code MPI_Alltoallv_init}. */
    public PersistentRequest allToAllvInit(
            @Nullable Buffer send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype sendType,
            @Nullable Buffer receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return allToAllvInit(
                whole(send),
                sendCounts,
                sendDisplacements,
                sendType,
                whole(receive),
                receiveCounts,
                receiveDisplacements,
                receiveType);
    }

    /** Makes the request of an {@code MPI_Alltoallv_init} in place. */
    public PersistentRequest allToAllvInit(
            @Nullable MemorySegment buffer, int[] counts, int[] displacements, Datatype type) {
        return group.init(
                Call.inPlace(Operation.ALLTOALL, Side.uneven(buffer, counts, displacements, type, group.size())));
    }

    /** Makes the request of an {@code MPI_Alltoallv_init} in place. */
    public PersistentRequest allToAllvInit(@Nullable Buffer buffer, int[] counts, int[] displacements, Datatype type) {
        return allToAllvInit(whole(buffer), counts, displacements, type);
    }

    /** Makes the request of an {@code MPI_Alltoallw_init}. */
    public PersistentRequest allToAllwInit(
            @Nullable MemorySegment send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype[] sendTypes,
            @Nullable MemorySegment receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype[] receiveTypes) {
        return group.init(new Call(
                Operation.ALLTOALL,
                Side.mixed(send, sendCounts, sendDisplacements, sendTypes, group.size()),
                Side.mixed(receive, receiveCounts, receiveDisplacements, receiveTypes, group.size())));
    }

    /** Makes the request of an {@code MPI_Alltoallw_init}. */
    public PersistentRequest allToAllwInit(
            @Nullable Buffer send,
            int[] sendCounts,
            int[] sendDisplacements,
            Datatype[] sendTypes,
            @Nullable Buffer receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype[] receiveTypes) {
        return allToAllwInit(
                whole(send),
                sendCounts,
                sendDisplacements,
                sendTypes,
                whole(receive),
                receiveCounts,
                receiveDisplacements,
                receiveTypes);
    }

    /** Makes the request of an {@code MPI_Alltoallw_init} in place. */
    public PersistentRequest allToAllwInit(
            @Nullable MemorySegment buffer, int[] counts, int[] displacements, Datatype[] types) {
        return group.init(
                Call.inPlace(Operation.ALLTOALL, Side.mixed(buffer, counts, displacements, types, group.size())));
    }

    /** Makes the request of an {@code MPI_Alltoallw_init} in place. */
    public PersistentRequest allToAllwInit(
            @Nullable Buffer buffer, int[] counts, int[] displacements, Datatype[] types) {
        return allToAllwInit(whole(buffer), counts, displacements, types);
    }

    /** Makes the request of an {@code MPI_Bcast_init}. The root's buffer may be read-only. */
    public PersistentRequest bcastInit(@Nullable MemorySegment buffer, long count, Datatype type, int root) {
        return group.init(Call.inPlace(Operation.broadcast(root), Side.single(buffer, count, type)));
    }

    /** Makes the request of an {@code MPI_Bcast_init}. The root's buffer may be read-only. */
    public PersistentRequest bcastInit(@Nullable Buffer buffer, int count, Datatype type, int root) {
        return bcastInit(whole(buffer), count, type, root);
    }

    /** Makes the request of an {@code MPI_Allgather_init}. */
    public PersistentRequest allGatherInit(
            @Nullable MemorySegment send,
            long sendCount,
            Datatype sendType,
            @Nullable MemorySegment receive,
            long receiveCount,
            Datatype receiveType) {
        return group.init(new Call(
                Operation.ALLGATHER,
                Side.single(send, sendCount, sendType),
                Side.even(receive, receiveCount, receiveType)));
    }

    /** Makes the request of an {@code MPI_Allgather_init}. */
    public PersistentRequest allGatherInit(
            @Nullable Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int receiveCount,
            Datatype receiveType) {
        return allGatherInit(whole(send), sendCount, sendType, whole(receive), receiveCount, receiveType);
    }

    /** Makes the request of an {@code MPI_Allgather_init} in place. */
    public PersistentRequest allGatherInit(@Nullable MemorySegment buffer, long count, Datatype type) {
        return group.init(Call.inPlace(Operation.ALLGATHER, Side.even(buffer, count, type)));
    }

    /** Makes the request of an {@code MPI_Allgather_init} in place. */
    public PersistentRequest allGatherInit(@Nullable Buffer buffer, int count, Datatype type) {
        return allGatherInit(whole(buffer), count, type);
    }

    /** Makes the request of an {@code MPI_Allgatherv_init}. */
    public PersistentRequest allGathervInit(
            @Nullable MemorySegment send,
            long sendCount,
            Datatype sendType,
            @Nullable MemorySegment receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return group.init(new Call(
                Operation.ALLGATHER,
                Side.single(send, sendCount, sendType),
                Side.uneven(receive, receiveCounts, receiveDisplacements, receiveType, group.size())));
    }

    /** Makes the request of an {@code MPI_Allgatherv_init}. */
    public PersistentRequest allGathervInit(
            @Nullable Buffer send,
            int sendCount,
            Datatype sendType,
            @Nullable Buffer receive,
            int[] receiveCounts,
            int[] receiveDisplacements,
            Datatype receiveType) {
        return allGathervInit(
                whole(send), sendCount, sendType, whole(receive), receiveCounts, receiveDisplacements, receiveType);
    }

    /** Makes the request of an {@code MPI_Allgatherv_init} in place. */
    public PersistentRequest allGathervInit(
            @Nullable MemorySegment buffer, int[] counts, int[] displacements, Datatype type) {
        return group.init(
                Call.inPlace(Operation.ALLGATHER, Side.uneven(buffer, counts, displacements, type, group.size())));
    }

    /** Makes the request of an {@code MPI_Allgatherv_init} in place. */
    public PersistentRequest allGathervInit(@Nullable Buffer buffer, int[] counts, int[] displacements, Datatype type) {
        return allGathervInit(whole(buffer), counts, displacements, type);
    }

    /**
     * Waits until this rank's requests have ended, and frees the group. It is not collective, and leaves the
     * communicator as it is. A request that failed still says so when it is tested. Persistent requests live on until they
     * are closed.
     */
    @Override
    public void close() {
        group.close(() -> {});
    }

    private static MemorySegment whole(@Nullable Buffer buffer) {
        return buffer == null
                ? MemorySegment.NULL
                : MemorySegment.ofBuffer(buffer.duplicate().clear());
    }
}
