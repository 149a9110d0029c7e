package dev.bluejay.cluster.soak;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A line from a rank to the soak: {@code soak RANK KIND TEXT}. */
record RankReport(int rank, Kind kind, String text) {
    enum Kind {
        /** The calls and received bytes that it has verified since the last, and then latencies in microseconds. */
        ROUND,
        /** In {@code auto}: it is about to post a round's calls. */
        POSTING,
        /** In {@code auto}, after each round: how many of its calls were staged, direct, and redone by the host. */
        WAYS,
        /** The numbers of a {@link Footprint}. */
        HOLDS,
        /** The cause of a call's failure. */
        FAILED,
        /** The cause of a failure on the world, after which the rank exits with no call open. */
        STOPPED,
        /** What check did not hold. */
        WRONG,
        FINISHED
    }

    private static final Pattern LINE =
            Pattern.compile("soak (\\d+) (round|posting|ways|holds|failed|stopped|wrong|finished) ?(.*)");

    static Optional<RankReport> parse(String line) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Kind kind = Kind.valueOf(parts.group(2).toUpperCase(Locale.ROOT));
        return Optional.of(new RankReport(Integer.parseInt(parts.group(1)), kind, parts.group(3)));
    }

    long[] numbers() {
        return Arrays.stream(text.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    }

    String line() {
        return "soak " + rank + " " + kind.name().toLowerCase(Locale.ROOT) + " " + text + "\n";
    }
}
