package dev.bluejay.cluster.soak;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a run's summary says, added up over the collectives. */
final class CallCounts {
    private static final Pattern LINE = Pattern.compile("bluejay: offloaded (\\d+) of (\\d+) \\w+ calls.*");

    private final StringBuilder lines = new StringBuilder();
    private long offloaded;
    private long calls;

    /** Returns whether it is such a line. */
    boolean tryAdd(String line) {
        Matcher counts = LINE.matcher(line);
        if (!counts.matches()) {
            return false;
        }
        lines.append(line).append('\n');
        offloaded += Long.parseLong(counts.group(1));
        calls += Long.parseLong(counts.group(2));
        return true;
    }

    boolean are(long expectedOffloaded, long expectedCalls) {
        return !lines.isEmpty() && offloaded == expectedOffloaded && calls == expectedCalls;
    }

    @Override
    public String toString() {
        return lines.isEmpty() ? "nothing" : lines.toString().strip();
    }
}
