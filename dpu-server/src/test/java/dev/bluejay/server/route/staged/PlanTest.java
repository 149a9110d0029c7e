package dev.bluejay.server.route.staged;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The sizes that the simulation cannot reach. */
class PlanTest {
    /** An area of the default staging. */
    private static final int AREA_BYTES = 16 << 20;

    @Test
    void fitsHundredsOfFullServersIntoTheDefaultStaging() {
        int locals = 32;
        Plan plan = Plan.choose(256, locals, AREA_BYTES, 1 << 20);
        long chunkBytes = (long) plan.windowPeers() * Plan.shareBytes(locals * locals * plan.sliceBytes());
        assertThat(chunkBytes).isBetween(1L, (long) AREA_BYTES);
        assertThat(plan.sliceBytes()).as("a slice that is worth a transfer").isGreaterThanOrEqualTo(4096);
    }

    @Test
    void pairsEveryTwoPeersOncePerSliceAndFromBothSides() {
        Plan plan = Plan.choose(101, 8, AREA_BYTES, 1 << 20);
        assertThat(plan.windows()).isGreaterThan(1);
        for (int peer = 0; peer < plan.peers(); peer++) {
            for (int other = 0; other <= peer; other++) {
                assertThat(chunksThatPair(plan, peer, other)).hasSize(1).isEqualTo(chunksThatPair(plan, other, peer));
            }
        }
    }

    @Test
    void reachesTheEndOfABlockBeyondThirtyTwoBits() {
        long blockBytes = (1L << 50) + 1;
        Plan plan = Plan.choose(3, 2, 4096, blockBytes);
        assertThat(plan.sliceStart(plan.chunks() - 1)).isBetween(blockBytes - plan.sliceBytes(), blockBytes - 1);
    }

    @Test
    void needsRoomForOneByteOfEachBlockAndTheStatus() {
        assertThat(Plan.choose(2, 63, 4096, 100)).isNotNull();
        assertThat(Plan.choose(2, 64, 4096, 100)).isNull();
        assertThat(Plan.choose(2, 1 << 16, AREA_BYTES, 100)).isNull();
    }

    private static List<Integer> chunksThatPair(Plan plan, int peer, int other) {
        return IntStream.range(0, plan.windows())
                .filter(chunk -> plan.pairs(chunk, peer, other))
                .boxed()
                .toList();
    }
}
