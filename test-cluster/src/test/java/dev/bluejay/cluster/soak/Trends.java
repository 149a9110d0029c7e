package dev.bluejay.cluster.soak;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * The footprints of a run's processes over time. The first quarter of each one's samples is its warm-up. It has grown
 * if the median of the last quarter is above that of the second by more than an allowance.
 */
final class Trends {
    /** The C library's cache of registrations, made small so that it fills, and evicts, within the warm-up. */
    static final long CACHE_BYTES = 8 << 20;

    private static final int QUARTERS = 4;
    private static final int LEAST_SAMPLES = 3 * QUARTERS;

    private enum Measure {
        /** The JIT compiler, huge pages and staging that is seldom reached take some megabytes at their own pace. */
        RESIDENT("resident MiB", Footprint::residentBytes, 1 << 20, 16 << 20),
        PINNED("pinned MiB", Footprint::pinnedBytes, 1 << 20, CACHE_BYTES),
        /** Open MPI connects to a peer when it first has something to say to it. */
        DESCRIPTORS("descriptors", Footprint::descriptors, 1, 4);

        private final String title;

        @SuppressWarnings("ImmutableEnumChecker")
        private final ToLongFunction<Footprint> reader;

        private final int unit;
        private final long allowance;

        Measure(String title, ToLongFunction<Footprint> reader, int unit, long allowance) {
            this.title = title;
            this.reader = reader;
            this.unit = unit;
            this.allowance = allowance;
        }

        long median(List<Footprint> samples, int quarter) {
            long[] values =
                    samples
                            .subList(samples.size() * quarter / QUARTERS, samples.size() * (quarter + 1) / QUARTERS)
                            .stream()
                            .mapToLong(reader)
                            .sorted()
                            .toArray();
            return values[values.length / 2];
        }

        String medians(List<Footprint> samples) {
            String format = unit == 1 ? "%7.0f" : "%7.1f";
            return IntStream.range(0, QUARTERS)
                    .mapToObj(quarter -> String.format(Locale.ROOT, format, (double) median(samples, quarter) / unit))
                    .collect(joining());
        }
    }

    private final Map<String, List<Footprint>> samplesByProcess =
            new TreeMap<>(comparingInt(String::length).thenComparing(naturalOrder()));

    void add(String process, Footprint sample) {
        samplesByProcess.computeIfAbsent(process, _ -> new ArrayList<>()).add(sample);
    }

    void requireNoGrowth() {
        samplesByProcess.forEach((process, samples) -> {
            for (Measure measure : Measure.values()) {
                if (samples.size() >= LEAST_SAMPLES
                        && measure.median(samples, QUARTERS - 1) - measure.median(samples, 1) > measure.allowance) {
                    throw new SoakFailure(process + " grew after its warm-up, by more than "
                            + measure.allowance / measure.unit + " " + measure.title + ": "
                            + measure.medians(samples).strip().replaceAll(" +", ", "));
                }
            }
        });
    }

    List<String> table() {
        List<String> lines = new ArrayList<>();
        lines.add(row("each quarter's median", measure -> String.format("%28s", measure.title)));
        samplesByProcess.forEach((process, samples) -> lines.add(
                samples.size() < LEAST_SAMPLES
                        ? String.format("%-22s too few samples to judge", process)
                        : row(process, measure -> measure.medians(samples))));
        return lines;
    }

    private static String row(String title, Function<Measure, String> cell) {
        return String.format("%-22s", title)
                + Arrays.stream(Measure.values()).map(cell).collect(joining("  |"));
    }
}
