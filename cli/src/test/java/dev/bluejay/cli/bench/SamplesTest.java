package dev.bluejay.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
    @Test
    void interpolatesQuartiles() {
        assertThat(Quartiles.of(DoubleStream.of(40, 10, 30, 20))).isEqualTo(new Quartiles(25, 17.5, 32.5));
        assertThat(Quartiles.of(DoubleStream.of(7))).isEqualTo(new Quartiles(7, 7, 7));
    }

    @Test
    void derivesEveryFigureFromMedians() {
        assertThat(row(Variant.BLUEJAY).figures())
                .isEqualTo(Map.of(
                        Figure.PURE_US, new Quartiles(120, 115, 125),
                        Figure.PURE_RATIO, new Quartiles(1.2, 1.15, 1.25),
                        Figure.OVERLAP_PERCENT, new Quartiles(90, 90, 90),
                        Figure.WORK_US, new Quartiles(99, 99, 99),
                        Figure.OVERALL_US, new Quartiles(125, 100, 200),
                        Figure.SPEED_UP, new Quartiles(1.6, 1, 2),
                        Figure.POSTING_US, new Quartiles(2, 2, 2),
                        Figure.HOST_CPU_US, new Quartiles(7, 7, 7)));
    }

    @Test
    void givesNoOverlapBelowZero() {
        assertThat(row(Variant.OPEN_MPI).figure(Figure.OVERLAP_PERCENT)).contains(new Quartiles(0, 0, 0));
    }

    @Test
    void comparesTheJavaClientWithItsOwnBaseline() {
        assertThat(row(Variant.BLUEJAY_JAVA).figure(Figure.PURE_RATIO)).contains(new Quartiles(0.5, 0.5, 0.5));
    }

    @Test
    void takesTheBetterOfDefaultAndChainForEachFigureAndRun() {
        Report report = Examples.broadcastReport();

        assertThat(report.rows())
                .extracting(row -> row.figure(Figure.PURE_RATIO).orElseThrow().median())
                .containsExactly(3.0, 1.0, 1.25, 1.0, 3.0);
        assertThat(report.rows().get(2).figure(Figure.SPEED_UP)).contains(new Quartiles(2, 2, 2));
    }

    @Test
    void saysOffloadedOnlyOfCallsThatWereCounted() {
        assertThat(Examples.report().rows())
                .filteredOn(Row::offloaded)
                .extracting(Row::variant)
                .containsExactly(Variant.BLUEJAY);
    }

    @Test
    void readsItsOwnLinesAndNoOthers() {
        Sample sample =
                new Sample(new Sample.Series(Workload.ALLTOALL, 8, Variant.BLUEJAY_JAVA, Sample.Metric.EXPOSED), -3);

        assertThat(Sample.parse(sample.toLine())).contains(sample);
        assertThat(Sample.parse("sample of a warning from Open MPI")).isEmpty();
    }

    private static Row row(Variant variant) {
        return Examples.report().rows(Workload.ALLTOALL).stream()
                .filter(row -> row.variant() == variant)
                .findFirst()
                .orElseThrow();
    }
}
