package dev.bluejay.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class BlockPatternTest {
    private final BlockPattern pattern = new BlockPattern(5, 1, 2);
    private final byte[] bytes = new byte[21];
    private final MemorySegment block = MemorySegment.ofArray(bytes);

    @Test
    void noticesAnyWrongByte() {
        for (int offset = 0; offset < bytes.length; offset++) {
            pattern.fill(block);
            assertThat(pattern.isIn(block)).isTrue();
            bytes[offset]++;
            assertThat(pattern.isIn(block)).as("with byte %d wrong", offset).isFalse();
        }
    }

    @Test
    void noticesABlockFromAnotherCallOrPlace() {
        pattern.fill(block);

        assertThat(new BlockPattern(6, 1, 2).isIn(block)).isFalse();
        assertThat(new BlockPattern(5, 2, 1).isIn(block)).isFalse();
        assertThat(pattern.isIn(block.asSlice(Long.BYTES))).isFalse();
    }
}
