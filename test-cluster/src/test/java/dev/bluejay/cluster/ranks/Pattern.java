package dev.bluejay.cluster.ranks;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The bytes of one block, which sender and receiver work out independently from its call, source and destination. */
public record Pattern(long call, int source, int destination) {
    public void fill(MemorySegment block) {
        long wordBytes = block.byteSize() & -Long.BYTES;
        for (long offset = 0; offset < wordBytes; offset += Long.BYTES) {
            block.set(JAVA_LONG_UNALIGNED, offset, word(offset));
        }
        for (long offset = wordBytes; offset < block.byteSize(); offset++) {
            block.set(JAVA_BYTE, offset, (byte) word(offset));
        }
    }

    public boolean matches(MemorySegment block) {
        long wordBytes = block.byteSize() & -Long.BYTES;
        long difference = 0;
        for (long offset = 0; offset < wordBytes; offset += Long.BYTES) {
            difference |= block.get(JAVA_LONG_UNALIGNED, offset) ^ word(offset);
        }
        for (long offset = wordBytes; offset < block.byteSize(); offset++) {
            difference |= block.get(JAVA_BYTE, offset) ^ (byte) word(offset);
        }
        return difference == 0;
    }

    private long word(long offset) {
        long mixed = (offset + 1 + call * 1_000_003 + source * 0x1_0000_0001L + destination * 0x100_0000_0100L)
                * 0x9e3779b97f4a7c15L;
        return mixed ^ (mixed >>> 29);
    }
}
