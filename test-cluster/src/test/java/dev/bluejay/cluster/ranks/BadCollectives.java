package dev.bluejay.cluster.ranks;

import dev.bluejay.client.BluejayException;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.PersistentRequest;
import dev.bluejay.cluster.ranks.AnyCall.Form;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/**
 * Broadcasts, allgathers and persistent requests that one rank gets wrong, each rank in turn. The call must fail on
 * every rank, name the one at fault, and leave the group usable.
 */
public final class BadCollectives extends Ranks {
    /** Several chunks, so that a direct call is under way when it fails. */
    private static final int BYTES = 300_000;

    private static final int MOST_RANKS = 8;

    private final MemorySegment send = Arena.global().allocate(MOST_RANKS * BYTES);
    private final MemorySegment receive = Arena.global().allocate(MOST_RANKS * BYTES);

    /** The rank that errs. */
    private int culprit;

    public static void main(String[] args) throws Exception {
        new BadCollectives().runCases(args);
    }

    void ranksDisagreeOnTheCollective() throws MPIException {
        failsEverywhere("calls disagree", "an allgather", wrong -> wrong == 1 ? gather(BYTES) : broadcast(BYTES, 0));
        failsEverywhere(
                "calls disagree",
                "an alltoall",
                wrong -> wrong == 1
                        ? bluejay.iAllToAll(send, BYTES, MPI.BYTE, receive, BYTES, MPI.BYTE)
                        : gather(BYTES));
    }

    void ranksDisagreeOnTheRoot() throws MPIException {
        failsEverywhere("calls disagree", "a broadcast with root 1", wrong -> broadcast(BYTES, wrong));
    }

    void ranksDisagreeOnTheSize() throws MPIException {
        failsEverywhere("sizes disagree", "299999", wrong -> broadcast(BYTES - wrong, 0));
        failsEverywhere("sizes disagree", "299999", wrong -> gather(BYTES - wrong));
    }

    void aRankExpectsTheWrongCount() throws MPIException {
        failsEverywhere("sizes disagree", "299999", wrong -> gatherv(BYTES, (rank + 1) % ranks, BYTES - wrong));
    }

    void aRankExpectsTheWrongCountOfItself() throws MPIException {
        failsEverywhere("sizes disagree", "299999", wrong -> gatherv(BYTES, rank, BYTES - wrong));
    }

    void noSuchRoot() throws MPIException {
        failsEverywhere("the root -1", "is not one of " + ranks + " ranks", wrong -> broadcast(BYTES, -wrong));
        failsEverywhere("the root " + ranks, "is not one of", wrong -> broadcast(BYTES, wrong * ranks));
    }

    void readOnlyBufferAwayFromTheRoot() throws MPIException {
        failsEverywhere(
                "the receive buffer",
                "is read-only",
                wrong -> bluejay.iBcast(
                        wrong == 1 ? receive.asReadOnly() : receive, BYTES, MPI.BYTE, (culprit + 1) % ranks));
    }

    void bufferTooSmallInPlace() throws MPIException {
        failsEverywhere(
                "holds " + (ranks * BYTES - 1) + " bytes",
                "its blocks need",
                wrong -> bluejay.iAllGather(receive.asSlice(0, (long) ranks * BYTES - wrong), BYTES, MPI.BYTE));
    }

    void sendsFromAnotherRanksPlace() throws MPIException {
        failsEverywhere("the send and receive buffers", "overlap", wrong -> {
            MemorySegment block = receive.asSlice((long) (rank + wrong) % ranks * BYTES);
            return bluejay.iAllGather(block, BYTES, MPI.BYTE, receive, BYTES, MPI.BYTE);
        });
    }

    void badTypesInAnAlltoallw() throws MPIException {
        failsEverywhere(
                "the send buffer", "unknown datatype", wrong -> mixed(ranks, wrong == 1 ? MPI.LONG_INT : MPI.INT));
        failsEverywhere("the send buffer", "counts for " + ranks + " ranks", wrong -> mixed(ranks - wrong, MPI.INT));
    }

    void persistentRequestsThatDisagree() throws MPIException {
        culprit = 1;
        try (PersistentRequest request = bluejay.bcastInit(receive, BYTES, MPI.BYTE, rank == culprit ? 1 : 0)) {
            everyStartFails("calls disagree", "a broadcast with root 1", request);
        }
    }

    void persistentRequestWithABadArgument() throws MPIException {
        culprit = 1;
        try (PersistentRequest request = bluejay.allGatherInit(receive, rank == culprit ? -8 : 8, MPI.BYTE)) {
            everyStartFails("the send buffer", "negative count -8", request);
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // One rank closes it too early, and the others never.
    void persistentRequestWhoseMemoryIsClosed() throws MPIException {
        culprit = 1;
        Arena arena = Arena.ofConfined();
        try (PersistentRequest request = bluejay.bcastInit(arena.allocate(8), 8, MPI.BYTE, 0)) {
            request.start();
            request.waitFor();
            if (rank == culprit) {
                arena.close();
            }
            everyStartFails("the send buffer", "has been closed", request);
        }
    }

    private OffloadRequest broadcast(int bytes, int root) {
        return bluejay.iBcast(receive, bytes, MPI.BYTE, root);
    }

    private OffloadRequest gather(int bytes) {
        return bluejay.iAllGather(send, bytes, MPI.BYTE, receive, bytes, MPI.BYTE);
    }

    private OffloadRequest gatherv(int bytes, int peer, int bytesFromPeer) {
        int[] counts = IntStream.range(0, ranks)
                .map(each -> each == peer ? bytesFromPeer : bytes)
                .toArray();
        int[] displacements =
                IntStream.range(0, ranks).map(each -> each * BYTES).toArray();
        return bluejay.iAllGatherv(send, bytes, MPI.BYTE, receive, counts, displacements, MPI.BYTE);
    }

    private OffloadRequest mixed(int types, Datatype type) {
        int[] counts = IntStream.range(0, ranks).map(_ -> 1).toArray();
        int[] offsets = IntStream.range(0, ranks).map(each -> each * BYTES).toArray();
        return bluejay.iAllToAllw(
                receive, counts, offsets, Collections.nCopies(types, type).toArray(Datatype[]::new));
    }

    /** The call is given 1 on the rank that errs, and otherwise 0. */
    private void failsEverywhere(String cause, String detail, IntFunction<OffloadRequest> call) throws MPIException {
        for (culprit = 0; culprit < ranks; culprit++) {
            fails(cause, detail, () -> call.apply(rank == culprit ? 1 : 0).waitFor());
            goesOn();
        }
    }

    private void everyStartFails(String cause, String detail, PersistentRequest request) throws MPIException {
        for (int start = 0; start < 2; start++) {
            fails(cause, detail, () -> {
                request.start();
                request.waitFor();
            });
        }
        goesOn();
    }

    private void fails(String cause, String detail, Runnable action) {
        try {
            action.run();
        } catch (BluejayException e) {
            String message = String.valueOf(e.getMessage());
            Check.contains(message, cause);
            Check.contains(message, detail);
            if (rank != culprit || cause.endsWith("disagree")) {
                Check.contains(message, "rank " + culprit);
            }
            return;
        }
        throw new AssertionError("expected a failure with '" + cause + "' when rank " + culprit + " errs");
    }

    private void goesOn() throws MPIException {
        AnyCall good = new AnyCall(Form.BCAST, world, 1000, culprit).fill(culprit);
        good.post(bluejay).waitFor();
        good.verify();
    }
}
