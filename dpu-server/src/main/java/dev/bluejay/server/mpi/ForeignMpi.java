package dev.bluejay.server.mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.mpi.Libmpi.Function;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;

/** MPI through the Foreign Function API, for an Open MPI with no Java bindings. Once warm, it allocates nothing. */
final class ForeignMpi implements Mpi {
    // From Open MPI's mpi.h.
    private static final int THREAD_FUNNELED = 1;
    private static final long STATUS_IGNORE = 0;

    private final Libmpi library;
    private final long commWorld;
    private final long byteType;
    private final Function isend;
    private final Function irecv;
    private final Function ialltoall;
    private final Function ialltoallv;
    private final Function test;

    /** Where a call leaves its result. */
    private final MemorySegment result = Arena.global().allocate(JAVA_LONG);

    private final ArrayDeque<ForeignRequest> spareRequests = new ArrayDeque<>();

    /** Asking a buffer for its address makes a segment, so each is asked once. */
    private final IdentityHashMap<ByteBuffer, MemorySegment> segments = new IdentityHashMap<>();

    private ForeignMpi(Libmpi library) {
        this.library = library;
        commWorld = library.address("ompi_mpi_comm_world");
        byteType = library.address("ompi_mpi_byte");
        isend = library.function("MPI_Isend", "send to another server");
        irecv = library.function("MPI_Irecv", "receive from the other servers");
        ialltoall = library.function("MPI_Ialltoall", "start MPI_Ialltoall");
        ialltoallv = library.function("MPI_Ialltoallv", "start MPI_Ialltoallv");
        test = library.function("MPI_Test", "exchange with the other servers");
    }

    static Mpi start(Libmpi library) {
        ForeignMpi mpi = new ForeignMpi(library);
        library.function("MPI_Init_thread", "start MPI").call(0, 0, THREAD_FUNNELED, mpi.result.address());
        library.function("MPI_Comm_set_errhandler", "start MPI")
                .call(mpi.commWorld, library.address("ompi_mpi_errors_return"), 0);
        return mpi;
    }

    @Override
    public int rank() {
        return ask("MPI_Comm_rank");
    }

    @Override
    public int size() {
        return ask("MPI_Comm_size");
    }

    @Override
    public Team duplicateWorld() {
        library.function("MPI_Comm_dup", "create a communicator of servers").call(commWorld, result.address(), 0);
        return new ForeignTeam(result.get(JAVA_LONG, 0), size());
    }

    @Override
    public Request postSend(ByteBuffer buffer, int offset, int bytes, int rank, int tag) {
        ForeignRequest request = takeRequest();
        isend.call(address(buffer) + offset, bytes, byteType, rank, tag, commWorld, request.handle, 0, 0, 0);
        return request;
    }

    @Override
    public Request postReceive(ByteBuffer buffer, int offset, int bytes, int rank, int tag) {
        ForeignRequest request = takeRequest();
        irecv.call(address(buffer) + offset, bytes, byteType, rank, tag, commWorld, request.handle, 0, 0, 0);
        return request;
    }

    @Override
    public void finish() {
        library.function("MPI_Finalize", "end MPI").call(0, 0, 0);
    }

    private int ask(String function) {
        library.function(function, "call " + function).call(commWorld, result.address(), 0);
        return result.get(JAVA_INT, 0);
    }

    private long address(ByteBuffer buffer) {
        return segments.computeIfAbsent(
                        buffer,
                        whole -> MemorySegment.ofBuffer(whole.duplicate().clear()))
                .address();
    }

    private ForeignRequest takeRequest() {
        return spareRequests.isEmpty() ? new ForeignRequest() : spareRequests.pop();
    }

    private final class ForeignTeam implements Team {
        private final long comm;
        private final int members;

        ForeignTeam(long comm, int members) {
            this.comm = comm;
            this.members = members;
        }

        @Override
        public Collective postEqual(ByteBuffer send, ByteBuffer receive, int bytes) {
            ForeignRequest request = takeRequest();
            ialltoall.call(
                    address(send), bytes, byteType, address(receive), bytes, byteType, comm, request.handle, 0, 0);
            return request;
        }

        @Override
        public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
            ForeignRequest request = takeRequest();
            ialltoallv.call(
                    address(send),
                    request.keep(0, sent.bytes(), members),
                    request.keep(1, sent.offsets(), members),
                    byteType,
                    address(receive),
                    request.keep(2, received.bytes(), members),
                    request.keep(3, received.offsets(), members),
                    byteType,
                    comm,
                    request.handle);
            return request;
        }
    }

    /** It is used again as soon as a test has seen it end. */
    private final class ForeignRequest implements Request {
        private static final int TABLES = 4;

        /** The address of an {@code MPI_Request}. */
        private final long handle = Arena.global().allocate(JAVA_LONG).address();

        private MemorySegment tables = MemorySegment.NULL;

        /** Copies a table of counts or offsets to where MPI may read it until the request ends. */
        long keep(int table, int[] values, int members) {
            long tableBytes = (long) members * Integer.BYTES;
            if (tables.byteSize() < TABLES * tableBytes) {
                tables = Arena.global().allocate(JAVA_INT, (long) TABLES * size());
            }
            MemorySegment.copy(values, 0, tables, JAVA_INT, table * tableBytes, members);
            return tables.address() + table * tableBytes;
        }

        @Override
        public boolean test() {
            test.call(handle, result.address(), STATUS_IGNORE);
            boolean ended = result.get(JAVA_INT, 0) != 0;
            if (ended) {
                spareRequests.push(this);
            }
            return ended;
        }

        @Override
        public void cancel() {
            library.function("MPI_Cancel", "cancel a receive").call(handle, 0, 0);
        }
    }
}
