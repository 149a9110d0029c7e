package dev.bluejay.server.job;

import java.util.BitSet;
import java.util.StringJoiner;

/** Sets of ranks in words. */
final class Ranks {
    private static final int MOST_RUNS = 32;

    private Ranks() {}

    /** As in "rank 3" or "ranks 0-7, 12". */
    static String describe(BitSet ranks) {
        StringJoiner text = new StringJoiner(", ", ranks.cardinality() == 1 ? "rank " : "ranks ", "");
        int first = ranks.nextSetBit(0);
        for (int runs = 0; first >= 0 && runs < MOST_RUNS; runs++) {
            int last = ranks.nextClearBit(first) - 1;
            text.add(first == last ? Integer.toString(first) : first + "-" + last);
            first = ranks.nextSetBit(last + 1);
        }
        return first < 0
                ? text.toString()
                : text + " and " + ranks.get(first, ranks.length()).cardinality() + " more";
    }
}
