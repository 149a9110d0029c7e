package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.ranks.BadCalls;
import dev.bluejay.cluster.ranks.GoodCalls;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Java client on three lanes, with staging and every buffer above 1 MiB registered in pieces. */
class LanesTest {
    private final Launch launch =
            Launch.of(3, 2).options("--lanes", "3", "--verbose").env("BLUEJAY_MAX_REGION_MIB", "1");

    @Test
    void givesTheRightBytes() {
        Result result = Cases.assertPass(launch, GoodCalls.class, "sizes", "unevenCounts", "dataArrivesWithNoCall");

        assertThat(result.assertAllOffloaded().err()).contains("rank 2 has joined, with 3 lanes");
    }

    @Test
    @Tag("long")
    void failsABadCallOnceAndGoesOn() {
        Result result = Cases.assertPass(launch, BadCalls.class, Cases.of(BadCalls.class));

        assertThat(result.summary()).isEqualTo("bluejay: offloaded 42 of 81 alltoall calls (39 failed)");
    }
}
