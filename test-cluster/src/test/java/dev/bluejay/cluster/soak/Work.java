package dev.bluejay.cluster.soak;

import java.util.Locale;
import org.HdrHistogram.Histogram;

/** The calls that ranks have verified, counted on each rank. */
final class Work {
    private final Histogram latenciesUs = new Histogram(2);
    private long calls;
    private long bytes;

    /** Takes the numbers of a {@link RankReport.Kind#ROUND}. */
    void addRound(long[] numbers) {
        calls += numbers[0];
        bytes += numbers[1];
        for (int i = 2; i < numbers.length; i++) {
            latenciesUs.recordValue(numbers[i]);
        }
    }

    long calls() {
        return calls;
    }

    String totals() {
        return String.format(Locale.ROOT, "%,d calls and %,d MiB verified", calls, bytes >> 20);
    }

    String latencies() {
        return String.format(
                Locale.ROOT,
                "from post to the end of the wait, in microseconds: median %,d, 90%% %,d, 99%% %,d, 99.9%% %,d, most %,d",
                latenciesUs.getValueAtPercentile(50),
                latenciesUs.getValueAtPercentile(90),
                latenciesUs.getValueAtPercentile(99),
                latenciesUs.getValueAtPercentile(99.9),
                latenciesUs.getMaxValue());
    }
}
