package dev.bluejay.cli.bench;

import java.util.Optional;

/** One measurement, and the line in which rank 0 reports it. */
record Sample(long blockBytes, Contender contender, Metric metric, long valueNs) {
    /** Each is the time from the first rank's start to the last rank's end. */
    enum Metric {
        /** Post, then wait. */
        PURE,
        /** Post, do an amount of work that alone takes Open MPI's pure time, then wait. */
        WITH_FIXED_WORK,
        /** Post, compute by the clock for the contender's own pure time, then wait; less that time. */
        EXPOSED
    }

    private static final String PREFIX = "sample ";

    static Optional<Sample> parse(String line) {
        if (!line.startsWith(PREFIX)) {
            return Optional.empty();
        }
        String[] words = line.substring(PREFIX.length()).split(" ", -1);
        return Optional.of(new Sample(
                Long.parseLong(words[0]),
                Contender.valueOf(words[1]),
                Metric.valueOf(words[2]),
                Long.parseLong(words[3])));
    }

    String toLine() {
        return PREFIX + blockBytes + " " + contender + " " + metric + " " + valueNs;
    }
}
