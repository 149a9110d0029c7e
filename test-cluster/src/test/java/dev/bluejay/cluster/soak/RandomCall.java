package dev.bluejay.cluster.soak;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.cluster.ranks.Pattern;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;

/** One rank's part of a random alltoall from Java. Members work out each other's sizes and bytes from its seed. */
final class RandomCall {
    private record Type(Datatype mpi, int bytes) {}

    /** In order of size, so each divides those after it. */
    private static final List<Type> TYPES = List.of(
            new Type(MPI.BYTE, 1),
            new Type(MPI.SHORT, 2),
            new Type(MPI.INT, 4),
            new Type(MPI.FLOAT, 4),
            new Type(MPI.LONG, 8),
            new Type(MPI.DOUBLE, 8),
            new Type(MPI.DOUBLE_COMPLEX, 16));

    private static final int GUARD_ELEMENTS = 3;

    private final long seed;
    private final int rank;
    private final int ranks;
    private final boolean even;
    private final boolean inPlace;
    private final int unitType;
    private final int mostUnits;
    private final Side send;
    private final Side receive;

    /** Fills the buffers. {@code own} draws what members need not agree on. */
    RandomCall(
            long seed,
            int rank,
            int ranks,
            int largestBlockBytes,
            RandomGenerator own,
            LongFunction<MemorySegment> allocator) {
        this.seed = seed;
        this.rank = rank;
        this.ranks = ranks;
        RandomGenerator shared = new SplittableRandom(seed);
        even = shared.nextBoolean();
        inPlace = shared.nextInt(4) == 0;
        unitType = shared.nextInt(TYPES.size());
        mostUnits = 1
                + (largestBlockBytes >> shared.nextInt(20))
                        / TYPES.get(unitType).bytes();
        receive = new Side(peer -> blockBytes(peer, rank), (byte) 0xa5, own, allocator);
        send = inPlace ? receive : new Side(peer -> blockBytes(rank, peer), (byte) 0x5a, own, allocator);
        for (int peer = 0; peer < ranks; peer++) {
            new Pattern(seed, rank, peer).fill(send.block(peer));
        }
    }

    OffloadRequest post(Bluejay group) {
        Side s = send;
        Side r = receive;
        if (even) {
            return inPlace
                    ? group.iAllToAll(r.fromFirstBlock(), r.counts[0], r.type.mpi())
                    : group.iAllToAll(
                            s.fromFirstBlock(),
                            s.counts[0],
                            s.type.mpi(),
                            r.fromFirstBlock(),
                            r.counts[0],
                            r.type.mpi());
        }
        return inPlace
                ? group.iAllToAllv(r.memory, r.counts, r.starts, r.type.mpi())
                : group.iAllToAllv(
                        s.memory, s.counts, s.starts, s.type.mpi(), r.memory, r.counts, r.starts, r.type.mpi());
    }

    /** Returns how many bytes came. */
    long verifyReceived() {
        receive.verifyBlocks(peer -> new Pattern(seed, peer, rank), "from");
        return IntStream.range(0, ranks)
                .mapToLong(peer -> blockBytes(peer, rank))
                .sum();
    }

    /** What must hold even after a failure. It wipes the blocks, so it comes last. */
    void verifyUntouched() {
        if (!inPlace) {
            send.verifyBlocks(peer -> new Pattern(seed, rank, peer), "for");
        }
        receive.verifyFiller();
    }

    private int blockBytes(int from, int to) {
        long pair = inPlace ? Math.min(from, to) * (long) ranks + Math.max(from, to) : from * (long) ranks + to;
        int units = new SplittableRandom(seed + 1 + (even ? 0 : pair)).nextInt(mostUnits + 1);
        return units * TYPES.get(unitType).bytes();
    }

    @Override
    public String toString() {
        return (even ? "iAllToAll" : "iAllToAllv") + (inPlace ? " in place" : "") + " on " + ranks + " ranks";
    }

    /** A buffer with a guard at each end. Uneven blocks lie in any order, with gaps. */
    private final class Side {
        final Type type;
        final int[] counts = new int[ranks];
        final int[] starts = new int[ranks];
        final MemorySegment memory;
        private final byte filler;

        Side(IntUnaryOperator blockBytes, byte filler, RandomGenerator own, LongFunction<MemorySegment> allocator) {
            this.filler = filler;
            type = TYPES.get(own.nextInt(unitType + 1));
            List<Integer> order =
                    new ArrayList<>(IntStream.range(0, ranks).boxed().toList());
            if (!even) {
                Collections.shuffle(order, own);
            }
            int end = GUARD_ELEMENTS;
            for (int peer : order) {
                starts[peer] = end;
                counts[peer] = blockBytes.applyAsInt(peer) / type.bytes();
                end += counts[peer] + (even ? 0 : own.nextInt(3));
            }
            memory = allocator
                    .apply((long) (end + GUARD_ELEMENTS) * type.bytes())
                    .fill(filler);
        }

        MemorySegment fromFirstBlock() {
            return memory.asSlice((long) starts[0] * type.bytes());
        }

        MemorySegment block(int peer) {
            return memory.asSlice((long) starts[peer] * type.bytes(), (long) counts[peer] * type.bytes());
        }

        void verifyBlocks(IntFunction<Pattern> expected, String direction) {
            for (int peer = 0; peer < ranks; peer++) {
                if (!expected.apply(peer).matches(block(peer))) {
                    throw new AssertionError(RandomCall.this + ": the block of "
                            + block(peer).byteSize() + " bytes " + direction + " rank " + peer + " is wrong");
                }
            }
        }

        void verifyFiller() {
            IntStream.range(0, ranks).forEach(peer -> block(peer).fill(filler));
            MemorySegment expected = MemorySegment.ofArray(new byte[4096]).fill(filler);
            for (long offset = 0; offset < memory.byteSize(); offset += expected.byteSize()) {
                long bytes = Math.min(expected.byteSize(), memory.byteSize() - offset);
                if (MemorySegment.mismatch(memory, offset, offset + bytes, expected, 0, bytes) >= 0) {
                    throw new AssertionError(RandomCall.this + " wrote outside the blocks");
                }
            }
        }
    }
}
