package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.ranks.BadCalls;
import dev.bluejay.cluster.ranks.BadHosts;
import dev.bluejay.cluster.ranks.GoodCalls;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java client and the servers, on {@code ofi}. {@code library.OfiCallsTest} has the C library's cases. */
class OfiTest {
    @Tag("long")
    @Test
    void givesTheRightBytesOverTcpOnThreeLanes() {
        assertOffloaded(overTcp(3, 3), "tcp", Cases.of(GoodCalls.class, "hugeBlocks", "gigabyteBuffer"));
    }

    @Tag("long")
    @Test
    void givesTheRightBytesOverTcpOnOneLane() {
        assertOffloaded(overTcp(3, 1), "tcp", Cases.of(GoodCalls.class, "hugeBlocks", "gigabyteBuffer"));
    }

    @Tag("long")
    @ParameterizedTest(name = "{0} lanes")
    @ValueSource(ints = {1, 3})
    void givesTheRightBytesInHugeBuffersOverTcp(int lanes) {
        assertOffloaded(overTcp(2, lanes), "tcp", "hugeBlocks", "gigabyteBuffer");
    }

    @Tag("long")
    @Test
    void outlivesBadCallsAndHostsOverTcp() {
        assertThat(Cases.assertPass(overTcp(3, 3), BadCalls.class, Cases.of(BadCalls.class))
                        .offloaded())
                .isPositive();
        Cases.assertPassDespiteLosses(overTcp(1, 1), BadHosts.class, Cases.of(BadHosts.class));
    }

    @Test
    void givesTheRightBytesOnTheDirectRoute() {
        Cases.assertPass(
                        overTcp(3, 2).options("--route", "direct"),
                        GoodCalls.class,
                        Cases.of(GoodCalls.class, "hugeBlocks", "gigabyteBuffer"))
                .assertAllOffloaded()
                .assertDirect();
    }

    @Tag("long")
    @Test
    void outlivesBadCallsOnTheDirectRoute() {
        Result result =
                Cases.assertPass(overTcp(3, 1).options("--route", "direct"), BadCalls.class, Cases.of(BadCalls.class));

        assertThat(result.assertDirect().summary()).isEqualTo("bluejay: offloaded 42 of 81 alltoall calls (39 failed)");
    }

    private static Launch overTcp(int ranks, int lanes) {
        return Launch.of(ranks, 2).options("--transport", "ofi", "--ofi-provider", "tcp", "--lanes", "" + lanes);
    }

    static void assertOffloaded(Launch launch, String provider, String... names) {
        Result result = Cases.assertPass(launch, GoodCalls.class, names);

        assertThat(result.assertAllOffloaded().err()).contains("ofi+" + provider);
    }
}
