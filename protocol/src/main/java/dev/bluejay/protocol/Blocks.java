package dev.bluejay.protocol;

import java.util.Arrays;

/** Where each member's block lies in a buffer, in elements. */
public sealed interface Blocks {
    long count(int member);

    long displacement(int member);

    /** Blocks of one size, back to back. */
    record Even(long count) implements Blocks {
        @Override
        public long count(int member) {
            return count;
        }

        @Override
        public long displacement(int member) {
            return member * count;
        }
    }

    /** One block, which stands for every member's. */
    record Single(long count) implements Blocks {
        @Override
        public long count(int member) {
            return count;
        }

        @Override
        public long displacement(int member) {
            return 0;
        }
    }

    /** Blocks of any size, anywhere. It takes over the arrays that it is given. */
    final class Uneven implements Blocks {
        private final long[] counts;
        private final long[] displacements;

        public Uneven(long[] counts, long[] displacements) {
            if (counts.length != displacements.length) {
                throw new IllegalArgumentException(
                        counts.length + " counts but " + displacements.length + " displacements");
            }
            this.counts = counts;
            this.displacements = displacements;
        }

        public int members() {
            return counts.length;
        }

        @Override
        public long count(int member) {
            return counts[member];
        }

        @Override
        public long displacement(int member) {
            return displacements[member];
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Uneven that
                    && Arrays.equals(counts, that.counts)
                    && Arrays.equals(displacements, that.displacements);
        }

        @Override
        public int hashCode() {
            return 31 * Arrays.hashCode(counts) + Arrays.hashCode(displacements);
        }
    }
}
