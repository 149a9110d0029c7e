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
    @ParameterizedTest(name = "{0} lanes")
    @ValueSource(ints = {1, 3})
    void givesTheRightBytesOverTcp(int lanes) {
        assertOffloaded(overTcp(3, lanes), "tcp", Cases.of(GoodCalls.class, "hugeBlocks", "gigabyteBuffer"));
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

    @Tag("guest")
    @Tag("long")
    @Test
    void givesTheRightBytesOverVerbs() {
        Launch launch = Launch.of(2, 2)
                .inGuest()
                .options("--transport", "ofi", "--ofi-provider", "verbs", "--lanes", "2", "--staging", "16MiB");

        assertOffloaded(launch, "verbs", "unevenCounts", "dataArrivesWithNoCall");
    }

    private static Launch overTcp(int ranks, int lanes) {
        return Launch.of(ranks, 2).options("--transport", "ofi", "--ofi-provider", "tcp", "--lanes", "" + lanes);
    }

    private static void assertOffloaded(Launch launch, String provider, String... names) {
        Result result = Cases.assertPass(launch, GoodCalls.class, names);

        assertThat(result.assertAllOffloaded().err()).contains("ofi+" + provider);
    }
}
