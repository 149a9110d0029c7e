package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Guest;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.GoodCalls;
import dev.bluejay.cluster.ranks.LongBlocks;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Whole runs on the guest's two Soft-RoCE devices. */
@Tag("guest")
class RailsTest {
    /** 4 MiB of data: far more than greetings and probes come to. */
    private static final long DATA_PACKETS = 1000;

    private static final Pattern COUNTER = Pattern.compile("link rxe[01]/1 sent_pkts (\\d+)");
    private static final String[] GOOD_CALLS = {
        "sizes",
        "unevenCounts",
        "twoHundredOutstandingOnTwoGroups",
        "dataArrivesWithNoCall",
        "buffersOutliveTheirLastReference"
    };

    private static final Guest GUEST = new Guest();
    private static final Supplier<Result> DEVICES = GUEST.add("bluejay devices --json");
    private static final Supplier<Result> JAVA_ON_BOTH =
            counted("bluejay run -n 3 --nodes 2 --staging 16MiB --lanes 2", Guest.java(GoodCalls.class, GOOD_CALLS));
    private static final Supplier<Result> JAVA_ON_THE_SECOND = counted(
            "bluejay run -n 2 --nodes 1 --staging 64MiB --device rxe1",
            Guest.java(LongBlocks.class, "aboveEightMebibytes"));
    private static final Supplier<Result> C_ON_IPV6 = counted(
            "ip -4 address flush dev roce1; BLUEJAY_MAX_REGION_MIB=1",
            "bluejay run -n 2 --staging 16MiB --lanes 2 --mode always --verbose -- test-cluster/target/transpose");

    @BeforeAll
    static void boot() {
        ProcessBuilder compiler =
                new ProcessBuilder("mpicc", "-O2", "-o", "target/transpose", "../examples/transpose.c");
        Running.run(compiler, Duration.ofMinutes(1)).assertSucceeded();
        GUEST.boot();
    }

    @Test
    void listsBothPortsWithTheGidThatEachWouldUse() {
        String json = DEVICES.get().assertSucceeded().out().replaceAll("\\s+", " ");

        assertThat(json)
                .containsPattern(wouldUse("rxe0", "192.0.2.1", "ffff:c000:0201"))
                .containsPattern(wouldUse("rxe1", "198.51.100.1", "ffff:c633:6401"));
    }

    @Test
    void findsBothDevicesAndStripesJavasCallsOverThem() {
        Result result = JAVA_ON_BOTH.get().assertAllOffloaded();

        GuestTest.assertPassed(result, GOOD_CALLS);
        assertThat(result.err()).contains("transport rdmacm");
        assertThat(packets(result)).allMatch(count -> count > DATA_PACKETS);
    }

    @Test
    void movesABlockAboveTheMessageLimitOnTheNamedDeviceAlone() {
        Result result = JAVA_ON_THE_SECOND.get().assertAllOffloaded();

        GuestTest.assertPassed(result, "aboveEightMebibytes");
        assertThat(packets(result).getFirst()).isZero();
        assertThat(packets(result).getLast()).isGreaterThan(DATA_PACKETS);
    }

    @Test
    void stripesACallFromCOverIpv4AndIpv6WithRegionsInPieces() {
        Result result = C_ON_IPV6.get().assertAllOffloaded();

        assertThat(result.out()).contains("right on 2 of 2 ranks");
        assertThat(result.err()).contains("rdmacm://192.0.2.1:", "rdmacm://[2001:db8:1::1]:");
        assertThat(packets(result)).allMatch(count -> count > DATA_PACKETS);
    }

    private static String wouldUse(String device, String address, String gidEnd) {
        return "\"would_use\" : \\{ \"address\" : \"" + address + "\", [^}]*\"device\" : \"" + device + "\", [^}]*"
                + gidEnd + "\", \"type\" : \"RoCE v2\"[^}]*}, \"reason\" : \"[^\"]*default mode, RoCE v2";
    }

    private static Supplier<Result> counted(String... words) {
        return GUEST.add("rdma statistic show;", String.join(" ", words), "; rdma statistic show");
    }

    /** What rxe0 and rxe1 sent during a counted script. */
    private static List<Long> packets(Result result) {
        List<Long> readings = COUNTER.matcher(result.out())
                .results()
                .map(reading -> Long.parseLong(reading.group(1)))
                .toList();
        assertThat(readings).hasSize(4);
        return List.of(readings.get(2) - readings.get(0), readings.get(3) - readings.get(1));
    }
}
