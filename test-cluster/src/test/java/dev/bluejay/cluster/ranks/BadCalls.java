package dev.bluejay.cluster.ranks;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.BluejayException;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.RegisteredBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;

/** Calls that rank 1 gets wrong. Each must fail on every rank, write nothing, and leave the group usable. */
public final class BadCalls extends Ranks {
    private final MemorySegment send = Arena.global().allocate(1024).fill((byte) 1);
    private final MemorySegment receive = Arena.global().allocate(1024);

    public static void main(String[] args) throws Exception {
        new BadCalls().runCases(args);
    }

    void heapBuffer() throws MPIException {
        failsEverywhere(
                "the send buffer is on the Java heap",
                () -> bluejay.iAllToAll(ByteBuffer.allocate(1024), 8, MPI.BYTE, receive.asByteBuffer(), 8, MPI.BYTE));
    }

    void unknownDatatype() throws MPIException {
        failsEverywhere(
                "the receive buffer has an unknown datatype",
                () -> bluejay.iAllToAll(send, 8, MPI.BYTE, receive, 1, MPI.DOUBLE_INT));
    }

    void nullDatatype() throws MPIException {
        failsEverywhere("unknown datatype", () -> bluejay.iAllToAll(receive, 8, null));
    }

    void nullCounts() throws MPIException {
        failsEverywhere("has 0 counts", () -> bluejay.iAllToAllv(receive, null, null, MPI.BYTE));
    }

    void bufferTooSmall() throws MPIException {
        failsEverywhere(
                "the receive buffer holds 9 bytes",
                () -> bluejay.iAllToAll(send, 8, MPI.BYTE, receive.asSlice(0, 9), 8, MPI.BYTE));
    }

    void overflowingCount() throws MPIException {
        failsEverywhere("overflows", () -> bluejay.iAllToAll(receive, Long.MAX_VALUE / 2, MPI.LONG));
    }

    void negativeCount() throws MPIException {
        failsEverywhere("negative count -8", () -> bluejay.iAllToAll(receive, -8, MPI.BYTE));
    }

    void readOnlyReceiveBuffer() throws MPIException {
        failsEverywhere("read-only", () -> bluejay.iAllToAll(send, 8, MPI.BYTE, receive.asReadOnly(), 8, MPI.BYTE));
    }

    void overlappingBuffers() throws MPIException {
        failsEverywhere("overlap", () -> bluejay.iAllToAll(receive.asSlice(1), 8, MPI.BYTE, receive, 8, MPI.BYTE));
    }

    void closedBuffer() throws MPIException {
        RegisteredBuffer closed = bluejay.allocate(1024);
        closed.close();
        failsEverywhere("has been closed", () -> bluejay.iAllToAll(closed.segment(), 8, MPI.BYTE));
    }

    void sendAndReceiveSizesDisagree() throws MPIException {
        failsEverywhere(
                "sent as 8 bytes but received as 4", () -> bluejay.iAllToAll(send, 8, MPI.BYTE, receive, 1, MPI.INT));
    }

    void ranksDisagreeOnTheSize() throws MPIException {
        failsEverywhere("and rank 1 of 16", () -> bluejay.iAllToAll(send, 16, MPI.BYTE, receive, 16, MPI.BYTE));
    }

    void ranksDisagreeOnOneCount() throws MPIException {
        int[] displacements = IntStream.range(0, ranks).map(peer -> 8 * peer).toArray();
        int[] counts = new int[ranks];
        Arrays.fill(counts, 8);
        int[] fewer = counts.clone();
        fewer[0] = 7;
        failsEverywhere(
                "sizes disagree",
                () -> bluejay.iAllToAllv(
                        send, counts, displacements, MPI.BYTE, receive, fewer, displacements, MPI.BYTE));
    }

    void closingABufferInUse() {
        RegisteredBuffer buffer = bluejay.allocate(ranks);
        OffloadRequest request = bluejay.iAllToAll(buffer.segment(), 1, MPI.BYTE);
        Check.fails(IllegalStateException.class, "still uses this buffer", buffer::close);
        request.waitFor();
        buffer.close();
    }

    void postingOnAClosedGroup() throws MPIException {
        Bluejay closed = Bluejay.open(world);
        closed.close();
        Check.fails(IllegalStateException.class, "closed", () -> closed.iAllToAll(receive, 1, MPI.BYTE));
    }

    private void failsEverywhere(String cause, Supplier<OffloadRequest> badCall) throws MPIException {
        Supplier<OffloadRequest> call =
                rank == 1 ? badCall : () -> bluejay.iAllToAll(send, 8, MPI.BYTE, receive, 8, MPI.BYTE);
        Check.fails(BluejayException.class, cause, () -> call.get().waitFor());
        // On the direct route blocks move before the verdict, and rank 1 copies its own, of up to 16 bytes.
        long blockBytes = rank == 1 ? 16 : 8;
        MemorySegment untouched =
                receive.asSlice("direct".equals(System.getenv("BLUEJAY_ROUTE")) ? blockBytes * ranks : 0);
        Check.that(untouched.mismatch(Arena.ofAuto().allocate(untouched.byteSize())) < 0, "nothing else was written");
        Alltoall.exchange(bluejay, world, 8, false);
    }
}
