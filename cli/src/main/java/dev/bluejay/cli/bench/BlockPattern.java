package dev.bluejay.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** The data of one block, which depends on the call, the source, the destination and the offset. */
record BlockPattern(long call, int source, int destination) {
    /** 2^64 over the golden ratio. It is odd, so no word of a block repeats, and it changes every byte. */
    private static final long STRIDE = 0x9e3779b97f4a7c15L;

    void fill(MemorySegment block) {
        long word = firstWord();
        long words = block.byteSize() / Long.BYTES;
        for (long index = 0; index < words; index++, word += STRIDE) {
            block.setAtIndex(JAVA_LONG_UNALIGNED, index, word);
        }
        for (long offset = words * Long.BYTES; offset < block.byteSize(); offset++, word >>>= Byte.SIZE) {
            block.set(JAVA_BYTE, offset, (byte) word);
        }
    }

    boolean isIn(MemorySegment block) {
        long word = firstWord();
        long words = block.byteSize() / Long.BYTES;
        long differences = 0;
        for (long index = 0; index < words; index++, word += STRIDE) {
            differences |= block.getAtIndex(JAVA_LONG_UNALIGNED, index) ^ word;
        }
        for (long offset = words * Long.BYTES; offset < block.byteSize(); offset++, word >>>= Byte.SIZE) {
            differences |= block.get(JAVA_BYTE, offset) ^ (byte) word;
        }
        return differences == 0;
    }

    private long firstWord() {
        long word = ((call * STRIDE + source) * STRIDE + destination) * STRIDE;
        return word ^ (word >>> 32);
    }
}
