package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.ranks.BadCollectives;
import dev.bluejay.cluster.ranks.GoodCollectives;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Broadcasts, allgathers and persistent requests, with the Java client and the servers. */
class CollectivesTest {
    private static final String[] GOOD_CASES = Cases.of(GoodCollectives.class, "hugeBlocks");
    private static final Pattern COUNT = Pattern.compile("(\\D*)(\\d+) ?(.*)");

    @TempDir
    Path tally;

    /** Three nodes make a chain with a middle, and one of them has two ranks. */
    @Test
    void givesTheRightBytes() throws IOException {
        assertOffloaded(Launch.of(4, 3), "direct", GOOD_CASES);
    }

    @Tag("long")
    @ParameterizedTest(name = "{0} ranks on {1} nodes, {2}")
    @CsvSource({
        "1,1,staged",
        "1,1,direct",
        "3,1,staged",
        "3,1,direct",
        "2,2,direct",
        "4,3,staged",
        "8,4,staged",
        "8,4,direct"
    })
    void givesTheRightBytesInMoreShapes(int ranks, int nodes, String route) throws IOException {
        assertOffloaded(Launch.of(ranks, nodes), route, GOOD_CASES);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"staged", "direct"})
    void givesTheRightBytesOverTcpOnThreeLanesAndInPieces(String route) throws IOException {
        Launch launch = Launch.of(5, 3)
                .options("--transport", "ofi", "--ofi-provider", "tcp", "--lanes", "3")
                .env("BLUEJAY_MAX_REGION_MIB", "1");

        assertOffloaded(launch, route, Cases.of(GoodCollectives.class));
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"staged", "direct"})
    void givesTheRightBytesThroughTheLeastStaging(String route) throws IOException {
        assertOffloaded(Launch.of(5, 3).options("--staging", "64KiB"), route, GOOD_CASES);
    }

    @Tag("long")
    @Test
    void leavesCallsToTheHostWithModeOff() throws IOException {
        Map<String, Long> counts = run(
                Launch.of(3, 2).options("--mode", "off"),
                GoodCollectives.class,
                Cases.of(GoodCollectives.class, "hugeBlocks", "dataArrivesWithNoCall"));

        assertThat(counts).containsOnlyKeys("with mode off", "broadcast with mode off", "allgather with mode off");
    }

    @Tag("long")
    @Test
    void countsEachStartAsACallInTheSummary() {
        Result result = Cases.assertPass(
                Launch.of(2, 2).options("--route", "direct"),
                GoodCollectives.class,
                "persistentRequestsSendWhatTheirBuffersNowHold");

        // Two ranks start each form six times in three sizes, which makes 36 calls.
        assertThat(result.err())
                .contains(
                        "offloaded 216 of 216 alltoall calls",
                        "bluejay: routes: 108 direct, 108 staged (108 in place)",
                        "offloaded 36 of 36 broadcast calls",
                        "broadcast routes: 36 direct, 0 staged",
                        "offloaded 144 of 144 allgather calls",
                        "allgather routes: 144 direct, 0 staged");
    }

    @Test
    void failsABadCallOnEveryRankAndGoesOn() throws IOException {
        assertBadCallsFail("direct", "broadcast direct");
    }

    @Tag("long")
    @Test
    void failsABadCallOnTheStagedRoute() throws IOException {
        assertBadCallsFail("staged", "broadcast staged as asked");
    }

    private void assertBadCallsFail(String route, String routeLine) throws IOException {
        Map<String, Long> counts =
                run(Launch.of(4, 3).options("--route", route), BadCollectives.class, Cases.of(BadCollectives.class));

        assertThat(counts)
                .containsOnlyKeys("failed", "broadcast failed", "allgather failed", "broadcast offloaded", routeLine)
                .containsEntry(routeLine, counts.get("broadcast offloaded"));
    }

    private void assertOffloaded(Launch launch, String route, String... cases) throws IOException {
        Map<String, Long> counts = run(launch.options("--route", route), GoodCollectives.class, cases);

        String routeLine = route.equals("direct") ? "direct" : "staged as asked";
        for (String prefix : List.of("", "broadcast ", "allgather ")) {
            long inPlace = prefix.isEmpty() ? counts.getOrDefault("staged in place", 0L) : 0;
            assertThat(counts)
                    .containsKey(prefix + "offloaded")
                    .doesNotContainKey(prefix + "failed")
                    .containsEntry(prefix + routeLine, counts.getOrDefault(prefix + "offloaded", 0L) - inPlace);
        }
    }

    /** Returns the sums of the counts that the ranks leave, by the other words of their lines, and without zeros. */
    private Map<String, Long> run(Launch launch, Class<?> program, String... cases) throws IOException {
        Result result = Cases.assertPass(launch.options("-x", "BLUEJAY_TALLY=" + tally), program, cases);
        assertThat(result.err()).doesNotContain(" ERROR ");
        List<String> lines = new ArrayList<>();
        for (int rank = 0; Files.exists(tally.resolve("rank-" + rank)); rank++) {
            lines.addAll(Files.readAllLines(tally.resolve("rank-" + rank)));
        }
        Map<String, Long> counts = new TreeMap<>();
        for (String line : lines) {
            Matcher count = COUNT.matcher(line);
            assertThat(count.matches()).as(line).isTrue();
            counts.merge((count.group(1) + count.group(3)).strip(), Long.valueOf(count.group(2)), Long::sum);
        }
        counts.values().removeIf(calls -> calls == 0);
        return counts;
    }
}
