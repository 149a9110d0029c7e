package dev.bluejay.cli.bench;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.RegisteredBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import mpi.MPI;
import mpi.MPIException;

/** A Java rank's alltoall calls of one size, through mpi.jar or the Java client, on the same buffers. */
final class JavaCalls implements AutoCloseable {
    /** {@code postingNs} is the mean over the ranks. */
    record Timed(Timing timing, long postingNs) {}

    private final Bluejay bluejay;
    private final boolean sharedClock;
    private final int rank = MPI.COMM_WORLD.getRank();
    private final int ranks = MPI.COMM_WORLD.getSize();
    private final int blockBytes;
    private final RegisteredBuffer sendMemory;
    private final RegisteredBuffer receiveMemory;
    private final ByteBuffer send;
    private final ByteBuffer receive;
    private long calls;
    private long postingNs;

    JavaCalls(Bluejay bluejay, boolean sharedClock, int blockBytes) throws MPIException {
        this.bluejay = bluejay;
        this.sharedClock = sharedClock;
        this.blockBytes = blockBytes;
        sendMemory = bluejay.allocate((long) blockBytes * ranks);
        receiveMemory = bluejay.allocate((long) blockBytes * ranks);
        send = sendMemory.buffer();
        receive = receiveMemory.buffer();
    }

    boolean sharedClock() {
        return sharedClock;
    }

    int blockBytes() {
        return blockBytes;
    }

    /** Posts, does something else, and waits. */
    void exchange(Variant variant, Runnable meanwhile) throws MPIException {
        long startNs = System.nanoTime();
        Timing.Action wait = variant == Variant.BLUEJAY_JAVA
                ? bluejay.iAllToAll(send, blockBytes, MPI.BYTE, receive, blockBytes, MPI.BYTE)::waitFor
                : MPI.COMM_WORLD.iAllToAll(send, blockBytes, MPI.BYTE, receive, blockBytes, MPI.BYTE)::waitFor;
        postingNs = System.nanoTime() - startNs;
        meanwhile.run();
        wait.run();
    }

    /** The same, timed, and with data that is then verified. */
    Timed time(Variant variant, Runnable meanwhile) throws MPIException {
        calls++;
        for (int peer = 0; peer < ranks; peer++) {
            new BlockPattern(calls, rank, peer).fill(block(send, peer));
        }
        Timing timing = Timing.of(sharedClock, () -> exchange(variant, meanwhile));
        for (int peer = 0; peer < ranks; peer++) {
            if (!new BlockPattern(calls, peer, rank).isIn(block(receive, peer))) {
                throw new IllegalStateException(
                        variant.label("Open MPI") + " gave rank " + rank + " wrong data from rank " + peer);
            }
        }
        return new Timed(timing, Timing.meanOverRanks(postingNs));
    }

    @Override
    public void close() {
        receiveMemory.close();
        sendMemory.close();
    }

    private MemorySegment block(ByteBuffer buffer, int peer) {
        return MemorySegment.ofBuffer(buffer).asSlice((long) peer * blockBytes, blockBytes);
    }
}
