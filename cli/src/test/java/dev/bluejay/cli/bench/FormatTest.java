package dev.bluejay.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.bluejay.cli.output.Text;
import java.io.StringReader;
import java.math.BigDecimal;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;

class FormatTest {
    private final Report report = Examples.report();

    @ParameterizedTest
    @EnumSource
    void namesTheConditions(Format format) {
        assertThat(format.render(report)).contains("local", "2 ranks on 2 nodes", "emulated", "always");
    }

    @Test
    void tabulatesARowsFigures() {
        assertThat(Format.TABLE.render(report).replaceAll(" +", " "))
                .contains("1 KiB blocks; the work alone took 99.0 us\n")
                .contains(" Bluejay yes 120 us (8%) 1.20 90% 125 us (80%) 1.60 2.00 us (0%) 7.00 us (0%)\n")
                .contains(" Open MPI no 31.0 ms (0%) 30.0 ms (0%) 60.0 ms (0%) 1.00\n");
    }

    @Test
    void relatesAPersistentRequestToTheNonblockingCall() {
        Report broadcast = Examples.broadcastReport();

        assertThat(Format.TABLE.render(broadcast).replaceAll(" +", " "))
                .contains(
                        "1 KiB blocks; the work alone took 99.0 us\n", " Bluejay, persistent yes 0.80 2.50 us (0%)\n");
        assertThat(Format.CSV.render(broadcast))
                .contains(",route,mpi,nonblocking_ratio,nonblocking_ratio_q1,nonblocking_ratio_q3,start_us,")
                .containsOnlyOnce(",Open MPI,0.800,0.800,0.800,2.500,2.500,2.500\n");
    }

    @Test
    void keepsTheTableNarrowOnAMachineWithManyCores() {
        Report wide = new Report(
                "local", "on cores " + "100,".repeat(64), true, "Open MPI", "auto", "MPI_Ialltoall", 1, report.rows());

        assertThat(Format.TABLE.render(wide).lines()).allMatch(line -> line.length() <= Text.MAX_COLUMNS);
    }

    @ParameterizedTest
    @CsvSource({"0.204,0.20 us", "-12.34,-12.3 us", "99.96,100 us", "999.6,1.00 ms", "34000,34.0 ms", "2e6,2.00  s"})
    void roundsTimesToThreeDigits(double us, String text) {
        assertThat(Text.time(us)).isEqualTo(text);
    }

    @Test
    void writesFiguresWithTheirQuartilesAsJson() {
        assertThat(Format.JSON.render(report).replaceAll("\\s", ""))
                .contains("\"contender\":\"bluejay\",\"samples\":3,\"offloaded\":true")
                .contains("\"speed_up\":{\"median\":1.600,\"q1\":1.000,\"q3\":2.000}");
    }

    @Test
    void quotesCommasInCsv() {
        assertThat(Format.CSV.render(report))
                .startsWith("workload,block_bytes,contender,samples,offloaded,pure_us,pure_us_q1,pure_us_q3,")
                .contains("\nalltoall,1024,bluejay,3,true,120.000,115.000,125.000,")
                .endsWith(",\"2 ranks on 2 nodes, hosts on <0,1> & servers on \"\"2\"\"\",,Open MPI,,,,,,\n");
    }

    @Test
    void plotsEachVariantInBothPanels() throws Exception {
        Document svg = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(Format.PLOT.render(report))));

        assertThat(svg.getDocumentElement().getTextContent()).contains(Examples.PLACEMENT);
        assertThat(svg.getElementsByTagName("circle").getLength()).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({"1.05, 0 0.2 0.4 0.6 0.8 1 1.2", "2.1, 0 0.5 1 1.5 2 2.5", "37, 0 10 20 30 40"})
    void choosesRoundTicks(double largest, String ticks) {
        assertThat(Axis.linear(largest).ticks()).map(BigDecimal::toPlainString).containsExactly(ticks.split(" ", -1));
    }

    @Test
    void spacesPowersOfTwoEvenly() {
        Axis axis = Axis.logarithmic(0.8, 5);

        assertThat(axis.ticks()).map(BigDecimal::toPlainString).containsExactly("0.5", "1", "2", "4", "8");
        assertThat(axis.position(2)).isCloseTo(0.5, within(1e-9));
    }
}
