package dev.bluejay.server.observe.status;

import java.util.BitSet;
import java.util.StringJoiner;

/** Sets of ranks in words. */
public final class Ranks {
    private static final int MOST_RUNS = 32;

    private Ranks() {}

    /** As in "rank 3" or "ranks 0-7, 12". */
    public static String describe(BitSet ranks) {
        return describe("rank", ranks);
    }

    /** The same for ranks that go by another noun, as those of servers do. */
    public static String describe(String noun, BitSet ranks) {
        StringJoiner text = new StringJoiner(", ", noun + (ranks.cardinality() == 1 ? " " : "s "), "");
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
