package dev.bluejay.cluster;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the benchmark's sweep briefly, to see that it works. No timing is asserted. */
class SweepTest {
    /** With one rank a node there is nothing to combine, so a blocking call cannot gain on any machine. */
    @Test
    void showsThatAutoLeavesBlockingCallsToTheHost() {
        List<Map<String, String>> rows = sweep("--transport local --habits blocks --sizes 1001 --no-always");

        assertThat(rows).hasSize(1);
        assertThat(rows.getFirst())
                .containsEntry("habit", "blocks")
                .containsEntry("block_bytes", "1001")
                .containsEntry("offloaded_share", "0.000")
                .containsEntry("always_speed", "")
                .containsKeys("test_before_added_ns", "wait_during_added_ns", "wait_after_added_ns");
    }

    @Test
    @Tag("long")
    void comparesEveryHabitWithAlways() {
        List<Map<String, String>> rows = sweep("--transport local -n 3 --nodes 2 --sizes 1");

        assertThat(rows)
                .map(row -> row.get("habit"))
                .containsExactly("waits", "overlaps", "blocks", "v_waits", "v_overlaps", "late_rank");
        assertThat(rows).allSatisfy(row -> assertThat(row).containsEntry("always_route", "staged"));
    }

    @Test
    @Tag("long")
    void measuresMpichBehindDpuPorts() {
        Launch.assumeUserNamespaces();

        List<Map<String, String>> rows =
                sweep("--link 1gbit --dpu-link 1gbit --habits overlaps --sizes 1MiB", "--mpirun=" + Mpi.MPICH.mpirun());

        assertThat(rows).hasSize(1);
        assertThat(rows.getFirst()).containsEntry("mpi", "MPICH").containsEntry("always_route", "direct");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    bench --sweep --blocking | --blocking does not go with --sweep
                    bench --seconds 1        | --seconds needs --sweep
                    """)
    void refusesAnOptionThatItWouldIgnore(String arguments, String cause) {
        Result result = Launch.command(arguments.split(" ", -1));

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).startsWith("bluejay: " + cause).hasLineCount(1);
    }

    private static List<Map<String, String>> sweep(String options, String... more) {
        String[] words = ("bench --sweep --seconds 1 --csv - " + options).split(" ", -1);
        Result result =
                Launch.command(Stream.concat(Stream.of(words), Stream.of(more)).toArray(String[]::new));
        assertThat(result.assertSucceeded().err()).doesNotContain(" WARN ", " ERROR ");
        // Only the last column, the placement, has commas.
        List<String[]> lines =
                result.out().lines().map(line -> line.split(",", -1)).toList();
        String[] headings = lines.getFirst();
        List<Map<String, String>> rows = lines.stream()
                .skip(1)
                .map(cells ->
                        IntStream.range(0, headings.length).boxed().collect(toMap(i -> headings[i], i -> cells[i])))
                .toList();
        assertThat(rows)
                .flatMap(row -> List.of(row.get("whole_speed"), row.get("learned_speed"), row.get("settled_speed")))
                .allMatch(speed -> speed.matches("\\d+\\.\\d{3}"));
        return rows;
    }
}
