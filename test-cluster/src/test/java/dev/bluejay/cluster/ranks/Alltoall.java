package dev.bluejay.cluster.ranks;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** One alltoall of even blocks in the caller's own unaligned memory, with guard bytes around what it receives. */
final class Alltoall {
    private static final int GUARD_BYTES = 3;
    private static final byte GUARD = 0x5a;

    final MemorySegment send;
    final MemorySegment receive;

    private final MemorySegment guarded;
    private final long call;
    private final int rank;
    private final int ranks;
    private final long blockBytes;

    Alltoall(Arena arena, Intracomm comm, long call, long blockBytes, boolean inPlace) throws MPIException {
        this.call = call;
        this.blockBytes = blockBytes;
        rank = comm.getRank();
        ranks = comm.getSize();
        guarded = arena.allocate(ranks * blockBytes + 2 * GUARD_BYTES).fill(GUARD);
        receive = guarded.asSlice(GUARD_BYTES, ranks * blockBytes);
        send = inPlace ? receive : arena.allocate(ranks * blockBytes);
        for (int peer = 0; peer < ranks; peer++) {
            new Pattern(call, rank, peer).fill(send.asSlice(peer * blockBytes, blockBytes));
        }
    }

    /** Posts, waits and verifies. */
    static void exchange(Bluejay bluejay, Intracomm comm, long blockBytes, boolean inPlace) throws MPIException {
        try (Arena arena = Arena.ofConfined()) {
            Alltoall alltoall = new Alltoall(arena, comm, blockBytes, blockBytes, inPlace);
            alltoall.post(bluejay).waitFor();
            alltoall.verify();
        }
    }

    OffloadRequest post(Bluejay bluejay) {
        return send.address() == receive.address()
                ? bluejay.iAllToAll(receive, blockBytes, MPI.BYTE)
                : bluejay.iAllToAll(send, blockBytes, MPI.BYTE, receive, blockBytes, MPI.BYTE);
    }

    boolean hasArrived() {
        return IntStream.range(0, ranks)
                .allMatch(
                        peer -> new Pattern(call, peer, rank).matches(receive.asSlice(peer * blockBytes, blockBytes)));
    }

    void verify() {
        Check.that(hasArrived(), "rank " + rank + " has the right blocks of " + blockBytes + " bytes in call " + call);
        for (int i = 0; i < GUARD_BYTES; i++) {
            Check.that(
                    guarded.get(JAVA_BYTE, i) == GUARD && guarded.get(JAVA_BYTE, guarded.byteSize() - 1 - i) == GUARD,
                    "the bytes around the buffer are untouched");
        }
    }
}
