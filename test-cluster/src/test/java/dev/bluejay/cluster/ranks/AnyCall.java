package dev.bluejay.cluster.ranks;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.PersistentRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** The buffers of one call of any form, unaligned, and what each of their bytes must be afterwards. */
final class AnyCall {
    enum Form {
        BCAST,
        ALLGATHER,
        ALLGATHER_IN_PLACE,
        ALLGATHERV,
        ALLGATHERV_IN_PLACE,
        ALLTOALL,
        ALLTOALL_IN_PLACE,
        ALLTOALLV,
        ALLTOALLV_IN_PLACE,
        ALLTOALLW,
        ALLTOALLW_IN_PLACE;

        boolean isInPlace() {
            return this == BCAST || name().endsWith("IN_PLACE");
        }

        boolean isUneven() {
            return name().contains("V") || name().contains("W");
        }

        boolean sharesBlocks() {
            return !name().startsWith("ALLTOALL");
        }
    }

    /** Even blocks are of bytes. Uneven ones are of ints, in descending order with gaps. */
    private static final class Layout {
        final int[] counts;
        final int[] displacements;
        final int elementBytes;
        final MemorySegment guarded;

        Layout(boolean uneven, int blocks, IntUnaryOperator countOf) {
            counts = IntStream.range(0, blocks).map(countOf).toArray();
            displacements = new int[blocks];
            elementBytes = uneven ? Integer.BYTES : 1;
            int end = 0;
            for (int i = 0; i < blocks; i++) {
                int block = uneven ? blocks - 1 - i : i;
                displacements[block] = uneven ? end + 1 : end;
                end = displacements[block] + counts[block];
            }
            guarded = Arena.ofAuto().allocate((long) end * elementBytes + 2 * GUARD_BYTES);
        }

        ByteBuffer buffer() {
            return guarded.asSlice(GUARD_BYTES, guarded.byteSize() - 2 * GUARD_BYTES)
                    .asByteBuffer();
        }

        /** For an alltoallw, every other block is of shorts. */
        Datatype[] mixedTypes() {
            return IntStream.range(0, counts.length)
                    .mapToObj(block -> block % 2 == 0 ? MPI.INT : MPI.SHORT)
                    .toArray(Datatype[]::new);
        }

        int[] mixedCounts() {
            return IntStream.range(0, counts.length)
                    .map(block -> counts[block] * (1 + block % 2))
                    .toArray();
        }

        int[] offsets() {
            return IntStream.of(displacements)
                    .map(displacement -> displacement * elementBytes)
                    .toArray();
        }

        MemorySegment blockIn(MemorySegment memory, int block) {
            return memory.asSlice(
                    GUARD_BYTES + (long) displacements[block] * elementBytes, (long) counts[block] * elementBytes);
        }
    }

    private static final int GUARD_BYTES = 3;
    private static final byte GUARD = 0x5a;

    private final Form form;
    private final int rank;
    private final int count;
    private final int root;
    private final Layout in;
    private final Layout out;
    private final MemorySegment expected;

    /** Uneven blocks have about so many bytes at most, and the root varies their sizes. */
    AnyCall(Form form, Intracomm comm, int blockBytes, int root) throws MPIException {
        this.form = form;
        this.root = root;
        rank = comm.getRank();
        count = blockBytes;
        int ranks = comm.getSize();
        in = new Layout(form.isUneven(), form == Form.BCAST ? 1 : ranks, peer -> countOf(peer, rank));
        out = form.isInPlace()
                ? in
                : new Layout(form.isUneven(), form.sharesBlocks() ? 1 : ranks, peer -> countOf(rank, peer));
        expected = Arena.ofAuto().allocate(in.guarded.byteSize());
    }

    /** Gives the buffers the contents of a new call. */
    AnyCall fill(long call) {
        in.guarded.fill(GUARD);
        expected.fill(GUARD);
        for (int block = 0; block < in.counts.length; block++) {
            patternOf(call, form == Form.BCAST ? root : block, rank).fill(in.blockIn(expected, block));
        }
        if (!form.sharesBlocks()) {
            for (int peer = 0; peer < out.counts.length; peer++) {
                patternOf(call, rank, peer).fill(out.blockIn(out.guarded, peer));
            }
        } else if (form != Form.BCAST || rank == root) {
            patternOf(call, rank, rank).fill(out.blockIn(out.guarded, out.counts.length == 1 ? 0 : rank));
        }
        return this;
    }

    OffloadRequest post(Bluejay bluejay) {
        ByteBuffer from = out.buffer().asReadOnlyBuffer();
        ByteBuffer to = in.buffer();
        return switch (form) {
            case BCAST -> bluejay.iBcast(rank == root ? from : to, count, MPI.BYTE, root);
            case ALLGATHER -> bluejay.iAllGather(from, count, MPI.BYTE, to, count, MPI.BYTE);
            case ALLGATHER_IN_PLACE -> bluejay.iAllGather(to, count, MPI.BYTE);
            case ALLGATHERV ->
                bluejay.iAllGatherv(
                        sharedBlock(), 4 * out.counts[0], MPI.BYTE, to, in.counts, in.displacements, MPI.INT);
            case ALLGATHERV_IN_PLACE -> bluejay.iAllGatherv(to, in.counts, in.displacements, MPI.INT);
            case ALLTOALL -> bluejay.iAllToAll(from, count, MPI.BYTE, to, count, MPI.BYTE);
            case ALLTOALL_IN_PLACE -> bluejay.iAllToAll(to, count, MPI.BYTE);
            case ALLTOALLV ->
                bluejay.iAllToAllv(
                        from, out.counts, out.displacements, MPI.INT, to, in.counts, in.displacements, MPI.INT);
            case ALLTOALLV_IN_PLACE -> bluejay.iAllToAllv(to, in.counts, in.displacements, MPI.INT);
            case ALLTOALLW ->
                bluejay.iAllToAllw(
                        from,
                        out.mixedCounts(),
                        out.offsets(),
                        out.mixedTypes(),
                        to,
                        in.mixedCounts(),
                        in.offsets(),
                        in.mixedTypes());
            case ALLTOALLW_IN_PLACE -> bluejay.iAllToAllw(to, in.mixedCounts(), in.offsets(), in.mixedTypes());
        };
    }

    PersistentRequest init(Bluejay bluejay) {
        ByteBuffer from = out.buffer().asReadOnlyBuffer();
        ByteBuffer to = in.buffer();
        return switch (form) {
            case BCAST -> bluejay.bcastInit(rank == root ? from : to, count, MPI.BYTE, root);
            case ALLGATHER -> bluejay.allGatherInit(from, count, MPI.BYTE, to, count, MPI.BYTE);
            case ALLGATHER_IN_PLACE -> bluejay.allGatherInit(to, count, MPI.BYTE);
            case ALLGATHERV ->
                bluejay.allGathervInit(sharedBlock(), out.counts[0], MPI.INT, to, in.counts, in.displacements, MPI.INT);
            case ALLGATHERV_IN_PLACE -> bluejay.allGathervInit(to, in.counts, in.displacements, MPI.INT);
            case ALLTOALL -> bluejay.allToAllInit(from, count, MPI.BYTE, to, count, MPI.BYTE);
            case ALLTOALL_IN_PLACE -> bluejay.allToAllInit(to, count, MPI.BYTE);
            case ALLTOALLV ->
                bluejay.allToAllvInit(
                        from, out.counts, out.displacements, MPI.INT, to, in.counts, in.displacements, MPI.INT);
            case ALLTOALLV_IN_PLACE -> bluejay.allToAllvInit(to, in.counts, in.displacements, MPI.INT);
            case ALLTOALLW ->
                bluejay.allToAllwInit(
                        from,
                        out.mixedCounts(),
                        out.offsets(),
                        out.mixedTypes(),
                        to,
                        in.mixedCounts(),
                        in.offsets(),
                        in.mixedTypes());
            case ALLTOALLW_IN_PLACE -> bluejay.allToAllwInit(to, in.mixedCounts(), in.offsets(), in.mixedTypes());
        };
    }

    boolean hasArrived() {
        return in.guarded.mismatch(expected) < 0;
    }

    void verify() {
        long offset = in.guarded.mismatch(expected);
        Check.that(
                offset < 0,
                "byte " + (offset - GUARD_BYTES) + " is right on rank " + rank + " after " + form + " of " + count
                        + " bytes with root " + root);
    }

    private ByteBuffer sharedBlock() {
        return out.blockIn(out.guarded, 0).asByteBuffer();
    }

    private Pattern patternOf(long call, int source, int destination) {
        return new Pattern(call, source, form.sharesBlocks() ? 0 : destination);
    }

    /** A third of the uneven blocks are empty. In place, an alltoall's sizes are symmetric. */
    private int countOf(int source, int destination) {
        if (!form.isUneven()) {
            return count;
        }
        int pair = form.sharesBlocks() ? source : destination + source * (form.isInPlace() ? 1 : 100);
        Random random = new Random(7919L * (pair + 10_000L * root) + count);
        return random.nextInt(3) == 0 ? 0 : random.nextInt(Math.ceilDiv(count, Integer.BYTES) + 1);
    }
}
