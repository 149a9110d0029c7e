package dev.bluejay.server.route.staged;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The sizes that the simulation cannot reach. */
class PlanTest {
    /** An area of the default staging. */
    private static final int AREA_BYTES = 16 << 20;

    @Test
    void fitsHundredsOfFullServersIntoTheDefaultStaging() {
        int locals = 32;
        Plan plan = even(256, locals, AREA_BYTES, 1 << 20);
        long chunkBytes = (long) plan.windowPeers() * Plan.shareBytes(locals * locals * plan.sliceBytes());
        assertThat(chunkBytes).isBetween(1L, (long) AREA_BYTES);
        assertThat(plan.sliceBytes()).as("a slice that is worth a transfer").isGreaterThanOrEqualTo(4096);
    }

    @Test
    void pairsEveryTwoPeersOncePerSliceAndFromBothSides() {
        Plan plan = even(101, 8, AREA_BYTES, 1 << 20);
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
        Plan plan = even(3, 2, 4096, blockBytes);
        assertThat(plan.sliceStart(blockBytes, plan.sliceOf(plan.chunks() - 1)))
                .isBetween(blockBytes - plan.sliceBytes(), blockBytes - 1);
    }

    @Test
    void needsRoomForOneByteOfEachBlockAndTheStatus() {
        assertThat(even(2, 63, 4096, 100)).isNotNull();
        assertThat(even(2, 64, 4096, 100)).isNull();
        assertThat(even(2, 1 << 16, AREA_BYTES, 100)).isNull();
    }

    @Test
    void cutsOneHugeBlockAmongTinyOnesByItsBytesHoweverManyRanksThereAre() {
        long hugeBytes = 64 << 20;
        for (int locals : new int[] {2, 16, 32}) {
            Plan plan = Plan.choose(2, locals, 31 << 20, hugeBytes, hugeBytes + 8L * locals * locals);
            assertThat(plan.chunks()).as("with %d ranks a server", locals).isBetween(64L, 260L);
            assertThat(LongStream.range(0, plan.slices())
                            .map(slice -> plan.sliceBytesOf(hugeBytes, slice))
                            .sum())
                    .isEqualTo(hugeBytes);
        }
    }

    private static Plan even(int peers, int locals, int areaBytes, long blockBytes) {
        return Plan.choose(peers, locals, areaBytes, blockBytes, blockBytes * peers * locals * locals);
    }

    private static List<Integer> chunksThatPair(Plan plan, int peer, int other) {
        return IntStream.range(0, plan.windows())
                .filter(chunk -> plan.pairs(chunk, peer, other))
                .boxed()
                .toList();
    }
}
