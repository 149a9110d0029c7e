package dev.bluejay.cluster.ranks;

import java.lang.foreign.MemorySegment;
import java.util.function.BiPredicate;

/** The bytes of one block, which sender and receiver work out independently from its call, source and destination. */
public record Pattern(long call, int source, int destination) {
    private static final int BATCH_WORDS = 512;

    public void fill(MemorySegment block) {
        inBatches(block, (actual, expected) -> {
            actual.copyFrom(expected);
            return true;
        });
    }

    public boolean matches(MemorySegment block) {
        return inBatches(block, (actual, expected) -> actual.mismatch(expected) < 0);
    }

    /** Without the optimizing compiler, which ranks do without, a segment is slow to reach word by word. */
    private boolean inBatches(MemorySegment block, BiPredicate<MemorySegment, MemorySegment> step) {
        long[] words = new long[(int) Math.min(BATCH_WORDS, Math.ceilDiv(block.byteSize(), Long.BYTES))];
        MemorySegment batch = MemorySegment.ofArray(words);
        for (long offset = 0; offset < block.byteSize(); offset += batch.byteSize()) {
            for (int i = 0; i < words.length; i++) {
                words[i] = word(offset + (long) i * Long.BYTES);
            }
            long bytes = Math.min(batch.byteSize(), block.byteSize() - offset);
            if (!step.test(block.asSlice(offset, bytes), batch.asSlice(0, bytes))) {
                return false;
            }
        }
        return true;
    }

    private long word(long offset) {
        long mixed = (offset + 1 + call * 1_000_003 + source * 0x1_0000_0001L + destination * 0x100_0000_0100L)
                * 0x9e3779b97f4a7c15L;
        return mixed ^ (mixed >>> 29);
    }
}
