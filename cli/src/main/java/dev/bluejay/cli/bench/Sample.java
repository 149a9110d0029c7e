package dev.bluejay.cli.bench;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One measurement, and the line in which rank 0 reports it. */
record Sample(Series series, long value) {
    /** What is measured. */
    record Series(Workload workload, long blockBytes, Variant variant, Metric metric) {
        Series with(Variant other) {
            return new Series(workload, blockBytes, other, metric);
        }

        Series with(Metric other) {
            return new Series(workload, blockBytes, variant, other);
        }
    }

    /** Times are in nanoseconds, and unless they are means, as {@link Timing} takes them. */
    enum Metric {
        /** Post, then wait. */
        PURE,
        /** The fixed work alone, which should take the baseline's pure time. Only the baseline reports it. */
        WORK,
        /** Post, do the fixed work, then wait. */
        OVERALL,
        /** Post, compute by the clock for the variant's own pure time, then wait; less that time. */
        EXPOSED,
        /** The posting within {@link #OVERALL}; a mean over the ranks. */
        POSTING,
        /** MPI_Start of an offloaded request that leaves out the rank's own block; a mean over the ranks. */
        START,
        /** The process's CPU time during {@link #WORK}; a mean over the ranks. */
        WORK_CPU,
        /** The same during {@link #OVERALL}. */
        OVERALL_CPU,
        /** How many of rank 0's calls in one timed interval went to its server. */
        OFFLOADED_CALLS,
        /** How many of those took the direct route. */
        DIRECT_CALLS
    }

    private static final Pattern LINE = Pattern.compile("sample (\\w+) (\\d+) (\\w+) (\\w+) (-?\\d+)");

    static Optional<Sample> parse(String line) {
        Matcher words = LINE.matcher(line);
        if (!words.matches()) {
            return Optional.empty();
        }
        Series series = new Series(
                Workload.valueOf(words.group(1)),
                Long.parseLong(words.group(2)),
                Variant.valueOf(words.group(3)),
                Metric.valueOf(words.group(4)));
        return Optional.of(new Sample(series, Long.parseLong(words.group(5))));
    }

    String toLine() {
        return "sample " + series.workload + " " + series.blockBytes + " " + series.variant + " " + series.metric + " "
                + value;
    }
}
