package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.ranks.BadCalls;
import dev.bluejay.cluster.ranks.BadHosts;
import dev.bluejay.cluster.ranks.Endurance;
import dev.bluejay.cluster.ranks.GoodCalls;
import dev.bluejay.cluster.ranks.ManyCalls;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Java client and the servers, on {@code local}. */
class AlltoallTest {
    @ParameterizedTest(name = "{0} ranks on {1} nodes")
    @CsvSource({"1,1", "3,2"})
    void givesTheRightBytes(int ranks, int nodes) {
        Cases.assertPass(
                        Launch.of(ranks, nodes),
                        GoodCalls.class,
                        Cases.of(GoodCalls.class, "hugeBlocks", "gigabyteBuffer"))
                .assertAllOffloaded();
    }

    @ParameterizedTest(name = "{0} ranks on {1} nodes")
    @CsvSource({"1,2", "2,1", "2,2", "3,3", "5,2", "5,3", "8,1", "8,2", "8,3"})
    @Tag("long")
    void givesTheRightBytesInMoreShapes(int ranks, int nodes) {
        givesTheRightBytes(ranks, nodes);
    }

    @ParameterizedTest(name = "{0} ranks on {1} nodes")
    @Tag("long")
    @CsvSource("2,2")
    void givesTheRightBytesInBlocksOf64MiB(int ranks, int nodes) {
        Cases.assertPass(Launch.of(ranks, nodes), GoodCalls.class, "hugeBlocks").assertAllOffloaded();
    }

    @ParameterizedTest(name = "{0} ranks on {1} nodes")
    @CsvSource({"1,1", "3,1", "5,2", "8,3"})
    @Tag("long")
    @ResourceLock("gigabytes of memory")
    void givesTheRightBytesInManyBlocksOf64MiB(int ranks, int nodes) {
        givesTheRightBytesInBlocksOf64MiB(ranks, nodes);
    }

    @Test
    @Tag("long")
    void givesTheRightBytesThroughTheLeastStaging() {
        Cases.assertPass(
                        Launch.of(5, 3).options("--staging", "64KiB"),
                        GoodCalls.class,
                        "sizes",
                        "unevenCounts",
                        "subgroups")
                .assertAllOffloaded();
    }

    @Test
    @Tag("long")
    @ResourceLock("gigabytes of memory")
    void passesAGigabyteThroughSixteenMegabytesOfStaging() {
        Cases.assertPass(Launch.of(2, 2).options("--staging", "16MiB"), GoodCalls.class, "gigabyteBuffer")
                .assertAllOffloaded();
    }

    @Test
    void leavesCallsToTheHostWithModeOff() {
        Result result = Cases.assertPass(
                Launch.of(3, 2).options("--mode", "off"),
                GoodCalls.class,
                "sizes",
                "unevenCounts",
                "subgroups",
                "nullBuffers");

        assertThat(result.summary()).matches("bluejay: offloaded 0 of (\\d+) alltoall calls \\(\\1 with mode off\\)");
    }

    @Test
    void failsABadCallOnEveryRankAndGoesOn() {
        Result result = Cases.assertPass(Launch.of(3, 2), BadCalls.class, Cases.of(BadCalls.class));

        assertThat(result.summary()).isEqualTo("bluejay: offloaded 42 of 81 alltoall calls (39 failed)");
    }

    @Test
    @Tag("long")
    void completesMoreCallsThanAServerKeeps() {
        Result result = Cases.assertPass(Launch.of(2, 2), ManyCalls.class, "allOutstanding");

        assertThat(result.assertAllOffloaded().assertStaged().calls()).isEqualTo(2L * ManyCalls.CALLS);
    }

    @Test
    void outlivesHostsThatBreakTheProtocol() {
        Result result = Cases.assertPassDespiteLosses(Launch.of(1, 2), BadHosts.class, Cases.of(BadHosts.class));

        assertThat(result.err()).containsPattern("rank \\d+ was lost: it was refused: ");
    }

    @Test
    void sleepsWhenIdle() {
        System.out.print(Cases.assertPass(Launch.of(2, 2), Endurance.class, "idleServersSleep")
                .assertAllOffloaded()
                .out());
    }
}
