package dev.bluejay.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cli.output.Text;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SweepFormatTest {
    private final Loop whole = loop("WHOLE 7 100 200000 50 80000 20 20");
    private final Loop learned = loop("LEARNED 7 100 300000 200 400000 150 150");
    private final Loop settled = loop("SETTLED 7 10 16000 20 20000 20 20");
    private final SweepReport report = new SweepReport(
            "local",
            "2 ranks, 2 nodes",
            "emulated",
            "MPICH",
            5,
            3,
            List.of(
                    SweepRow.of(whole, learned, settled, loop("SETTLED 7 10 18000 30 30000 30 0")),
                    SweepRow.of(whole, loop("LEARNED 7 1 900 1 1000 0 0"), settled, null)),
            Stream.of("wait-cost TEST BEFORE 100 2000 2450", "wait-cost WAIT AFTER 100 2000 1900")
                    .map(line -> WaitCost.parse(line).orElseThrow())
                    .toList());

    @Test
    void relatesEachStageToItsOwnBaseline() {
        String table = SweepFormat.TABLE.render(report);

        assertThat(table.replaceAll(" +", " "))
                .contains("\n 1 KiB 2.00 us 50 1.25 1.50 75.0% direct 1.60 1.80 75.0%\n")
                .contains("\n 1 KiB 2.00 us 50 1.25 0.90 0.0% - 1.60 - -\n")
                .contains("MPI_Test 4.5 ns\n", "MPI_Wait -1.0 ns\n", "MPICH", "emulated");
        assertThat(table.lines()).allMatch(line -> line.length() <= Text.MAX_COLUMNS);
    }

    @Test
    void givesNoShareOfAGainThatMayBeNoise() {
        SweepRow row = SweepRow.of(whole, learned, settled, loop("SETTLED 7 1 1040 1 1000 1 1"));

        assertThat(row.alwaysSpeed()).isEqualByComparingTo("1.04");
        assertThat(row.gainKept()).isNull();
    }

    @Test
    void leavesOutOfCsvWhatWasNotMeasured() {
        String conditions = ",4.500,-1.000,5,3,local,emulated,MPICH,\"2 ranks, 2 nodes\"";

        assertThat(SweepFormat.CSV.render(report).lines())
                .containsExactly(
                        "habit,block_bytes,calls,host_us,whole_speed,learned_speed,offloaded_share,route,settled_speed,"
                                + "always_speed,always_route,gain_kept,test_before_added_ns,wait_after_added_ns,"
                                + "seconds,slices,transport,dpus,mpi,placement",
                        "overlaps,1024,50,2.000,1.250,1.500,0.750,direct,1.600,1.800,staged,0.750" + conditions,
                        "overlaps,1024,50,2.000,1.250,0.900,0.000,,1.600,,," + conditions);
    }

    @Test
    void writesJson() {
        assertThat(SweepFormat.JSON.render(report).replaceAll("\\s", ""))
                .contains("\"habit\":\"overlaps\",\"block_bytes\":1024", "\"gain_kept\":0.750", "\"gain_kept\":null")
                .contains("{\"call\":\"test\",\"moment\":\"before\",\"host_ns\":20.000,\"added_ns\":4.500}");
    }

    private static Loop loop(String words) {
        return Loop.parse("loop OVERLAPS 1024 " + words).orElseThrow();
    }
}
