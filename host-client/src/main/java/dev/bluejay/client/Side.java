package dev.bluejay.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.Keys;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import mpi.MPI;
import org.jspecify.annotations.Nullable;

/** The send or receive arguments of a call, as the program gave them. Even a null must fail the call on all ranks. */
record Side(MemorySegment memory, Blocks blocks, mpi.Datatype type) {
    private static final Map<mpi.Datatype, Datatype> WIRE_TYPES = Map.ofEntries(
            Map.entry(MPI.BYTE, Datatype.BYTE),
            Map.entry(MPI.BOOLEAN, Datatype.BYTE),
            Map.entry(MPI.PACKED, Datatype.BYTE),
            Map.entry(MPI.CHAR, Datatype.INT16),
            Map.entry(MPI.SHORT, Datatype.INT16),
            Map.entry(MPI.INT, Datatype.INT32),
            Map.entry(MPI.LONG, Datatype.INT64),
            Map.entry(MPI.FLOAT, Datatype.FLOAT32),
            Map.entry(MPI.DOUBLE, Datatype.FLOAT64),
            Map.entry(MPI.FLOAT_COMPLEX, Datatype.COMPLEX64),
            Map.entry(MPI.DOUBLE_COMPLEX, Datatype.COMPLEX128),
            Map.entry(MPI.INT2, Datatype.INT32_PAIR),
            Map.entry(MPI.FLOAT_INT, Datatype.FLOAT32_INT32));

    static Side even(@Nullable MemorySegment memory, long count, mpi.Datatype type) {
        return new Side(requireNonNullElse(memory, MemorySegment.NULL), new Blocks.Even(count), type);
    }

    static Side single(@Nullable MemorySegment memory, long count, mpi.Datatype type) {
        return new Side(requireNonNullElse(memory, MemorySegment.NULL), new Blocks.Single(count), type);
    }

    /** Arrays may be longer than the group. One that is too short gives a short table, which validation reports. */
    static Side uneven(
            @Nullable MemorySegment memory, int[] counts, int[] displacements, mpi.Datatype type, int members) {
        int[] givenCounts = requireNonNullElse(counts, new int[0]);
        int[] givenDisplacements = requireNonNullElse(displacements, new int[0]);
        int entries = Math.min(members, Math.min(givenCounts.length, givenDisplacements.length));
        Blocks blocks = new Blocks.Uneven(
                Arrays.stream(givenCounts, 0, entries).asLongStream().toArray(),
                Arrays.stream(givenDisplacements, 0, entries).asLongStream().toArray());
        return new Side(requireNonNullElse(memory, MemorySegment.NULL), blocks, type);
    }

    /** Each block has a type of its own, and a displacement in bytes. An empty block's type does not matter. */
    static Side mixed(
            @Nullable MemorySegment memory, int[] counts, int[] displacements, mpi.Datatype[] types, int members) {
        Side given =
                uneven(memory, counts, displacements, MPI.BYTE, types == null ? 0 : Math.min(members, types.length));
        int entries = ((Blocks.Uneven) given.blocks).members();
        long[] bytes = new long[entries];
        long[] offsets = new long[entries];
        for (int member = 0; member < entries; member++) {
            bytes[member] = counts[member];
            offsets[member] = displacements[member];
            if (counts[member] > 0) {
                Datatype wireType = types[member] == null ? null : WIRE_TYPES.get(types[member]);
                if (wireType == null) {
                    return new Side(given.memory, given.blocks, types[member]);
                }
                bytes[member] *= wireType.bytes();
            }
        }
        return new Side(given.memory, new Blocks.Uneven(bytes, offsets), MPI.BYTE);
    }

    /** Says why this cannot be put into a request at all, in words that follow "the buffer". */
    @Nullable
    String findFlaw() {
        if (type == null || !WIRE_TYPES.containsKey(type)) {
            return "has an unknown datatype; use a predefined one without padding";
        }
        if (!memory.isNative()) {
            return "is on the Java heap; use Bluejay.allocate, a direct buffer or a native segment";
        }
        return memory.scope().isAlive() ? null : "has been closed";
    }

    HostBuffer describe(Keys keys) {
        return new HostBuffer(memory.address(), memory.byteSize(), keys, requireNonNull(WIRE_TYPES.get(type)), blocks);
    }

    /** One member's block alone. An empty one may have any displacement. */
    Side block(int member) {
        HostBuffer buffer = describe(Keys.NONE);
        long bytes = buffer.blockBytes(member);
        long offset = bytes == 0 ? 0 : buffer.blockAddress(member) - buffer.address();
        return single(memory.asSlice(offset, bytes), blocks.count(member), type);
    }

    /** The same, without the memory past its last block, which no server has any business with. */
    Side trimmed(int members) {
        return new Side(memory.asSlice(0, describe(Keys.NONE).usedBytes(members)), blocks, type);
    }
}
