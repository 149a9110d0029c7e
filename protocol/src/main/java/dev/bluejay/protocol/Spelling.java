package dev.bluejay.protocol;

import static java.util.Comparator.comparingInt;

import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Finds what was meant by a name that nobody knows. */
public final class Spelling {
    private Spelling() {}

    /** The candidate whose name takes the fewest changes to get from what was written. */
    public static <T> T nearest(String written, List<T> candidates, Function<T, String> name) {
        return Collections.min(candidates, comparingInt(candidate -> editDistance(written, name.apply(candidate))));
    }

    /** Levenshtein's, one row at a time. */
    private static int editDistance(String written, String known) {
        int[] row = IntStream.rangeClosed(0, known.length()).toArray();
        for (int i = 0; i < written.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (written.charAt(i) == known.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[known.length()];
    }
}
