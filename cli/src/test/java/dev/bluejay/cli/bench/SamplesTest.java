package dev.bluejay.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
    @Test
    void interpolatesQuartiles() {
        assertThat(Spread.of(DoubleStream.of(40, 10, 30, 20))).isEqualTo(new Spread(25, 17.5, 32.5));
        assertThat(Spread.of(DoubleStream.of(7))).isEqualTo(new Spread(7, 7, 7));
    }

    @Test
    void derivesEveryFigureFromMedians() {
        assertThat(row(Contender.BLUEJAY).figures())
                .isEqualTo(Map.of(
                        Figure.PURE_US, new Spread(120, 115, 125),
                        Figure.PURE_RATIO, new Spread(1.2, 1.15, 1.25),
                        Figure.OVERLAP_PERCENT, new Spread(90, 90, 90),
                        Figure.WORK_US, new Spread(99, 99, 99),
                        Figure.OVERALL_US, new Spread(125, 100, 200),
                        Figure.SPEED_UP, new Spread(1.6, 1, 2),
                        Figure.POSTING_US, new Spread(2, 2, 2),
                        Figure.HOST_CPU_US, new Spread(7, 7, 7)));
    }

    @Test
    void givesNoOverlapBelowZero() {
        assertThat(row(Contender.OPEN_MPI).figure(Figure.OVERLAP_PERCENT)).contains(new Spread(0, 0, 0));
    }

    @Test
    void comparesTheJavaClientWithItsOwnBaseline() {
        assertThat(row(Contender.BLUEJAY_JAVA).figure(Figure.PURE_RATIO)).contains(new Spread(0.5, 0.5, 0.5));
    }

    @Test
    void saysOffloadedOnlyOfCallsThatWereCounted() {
        assertThat(Examples.report().rows())
                .filteredOn(Row::offloaded)
                .extracting(Row::contender)
                .containsExactly(Contender.BLUEJAY);
    }

    @Test
    void readsItsOwnLinesAndNoOthers() {
        Sample sample = new Sample(Workload.ALLTOALL, 8, Contender.BLUEJAY_JAVA, Sample.Metric.EXPOSED, -3);

        assertThat(Sample.parse(sample.toLine())).contains(sample);
        assertThat(Sample.parse("sample of a warning from Open MPI")).isEmpty();
    }

    private static Row row(Contender contender) {
        return Examples.report().rows(Workload.ALLTOALL).stream()
                .filter(row -> row.contender() == contender)
                .findFirst()
                .orElseThrow();
    }
}
