package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Guest;
import dev.bluejay.cluster.harness.InGuest;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.GoodCalls;
import dev.bluejay.cluster.ranks.LongBlocks;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whole runs on the guest's two Soft-RoCE devices. */
@InGuest
@Tag("long")
class RailsTest {
    /** 4 MiB of data: far more than greetings and probes come to. */
    private static final long DATA_PACKETS = 1000;

    private static final String WITHOUT_IPV4_ON_RXE1 =
            "trap 'ip address add 198.51.100.1/24 dev roce1' EXIT; ip -4 address flush dev roce1 && \"$@\"";

    private static final Pattern COUNTER = Pattern.compile("link rxe[01]/1 sent_pkts (\\d+)");

    @Test
    void listsBothPortsWithTheGidThatEachWouldUse() {
        assertThat(Guest.run(Checkout.ROOT, List.of(Checkout.script("bluejay"), "devices", "--json"))
                        .assertSucceeded()
                        .out()
                        .replaceAll("\\s+", " "))
                .containsPattern(wouldUse("rxe0", "192.0.2.1", "ffff:c000:0201"))
                .containsPattern(wouldUse("rxe1", "198.51.100.1", "ffff:c633:6401"));
    }

    @Test
    void findsBothDevicesAndStripesJavasCallsOverThem() {
        assertStriped("sizes", "buffersOutliveTheirLastReference");
    }

    @Test
    void stripesUnevenAndManyOutstandingCalls() {
        assertStriped("unevenCounts", "twoHundredOutstandingOnTwoGroups", "dataArrivesWithNoCall");
    }

    @Test
    void movesABlockAboveTheMessageLimitOnTheNamedDeviceAlone() {
        Launch launch = counted(2, 1).options("--staging", "64MiB", "--device", "rxe1");

        Result result = Cases.assertPass(launch, LongBlocks.class, "aboveEightMebibytes")
                .assertAllOffloaded();

        assertThat(packets(result).getFirst()).isZero();
        assertThat(packets(result).getLast()).isGreaterThan(DATA_PACKETS);
    }

    @Test
    void stripesACallFromCOverIpv4AndIpv6WithRegionsInPieces() {
        ProcessBuilder compiler =
                new ProcessBuilder("mpicc", "-O2", "-o", "target/transpose", "../examples/transpose.c");
        Running.run(compiler, Duration.ofMinutes(1)).assertSucceeded();

        Result result = counted(2, 2)
                .through("sh", "-c", WITHOUT_IPV4_ON_RXE1, "sh")
                .env("BLUEJAY_MAX_REGION_MIB", "1")
                .options("--staging", "16MiB", "--lanes", "2", "--mode", "always", "--verbose")
                .program("test-cluster/target/transpose")
                .run()
                .assertAllOffloaded();

        assertThat(result.out()).contains("right on 2 of 2 ranks");
        assertThat(result.err()).contains("rdmacm://192.0.2.1:", "rdmacm://[2001:db8:1::1]:");
        assertThat(packets(result)).allMatch(count -> count > DATA_PACKETS);
    }

    private static void assertStriped(String... cases) {
        Result result =
                Cases.assertPass(counted(2, 2).options("--staging", "16MiB", "--lanes", "2"), GoodCalls.class, cases);

        assertThat(result.assertAllOffloaded().err()).contains("transport rdmacm");
        assertThat(packets(result)).allMatch(count -> count > DATA_PACKETS);
    }

    private static String wouldUse(String device, String address, String gidEnd) {
        return "\"would_use\" : \\{ \"address\" : \"" + address + "\", [^}]*\"device\" : \"" + device + "\", [^}]*"
                + gidEnd + "\", \"type\" : \"RoCE v2\"[^}]*}, \"reason\" : \"[^\"]*default mode, RoCE v2";
    }

    /** A run before and after which the devices' counters are printed. */
    private static Launch counted(int ranks, int nodes) {
        return Launch.of(ranks, nodes)
                .inGuest()
                .through("sh", "-c", "rdma statistic show && \"$@\" && rdma statistic show", "sh");
    }

    /** What rxe0 and rxe1 have sent during the run. */
    private static List<Long> packets(Result result) {
        List<Long> counts = COUNTER.matcher(result.out())
                .results()
                .map(reading -> Long.parseLong(reading.group(1)))
                .toList();
        assertThat(counts).hasSize(4);
        return List.of(counts.get(2) - counts.get(0), counts.get(3) - counts.get(1));
    }
}
