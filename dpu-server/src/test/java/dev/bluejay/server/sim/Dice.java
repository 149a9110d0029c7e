package dev.bluejay.server.sim;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A run's only source of chance. */
final class Dice {
    /** What slows one thing down: a steady drag of its own, and now and then a long stall. */
    final class Lag {
        private final int percent = pick(List.of(0, 0, 30, 60, 90));
        private int stalledTurns;

        /** Whether the thing must wait for another turn. */
        boolean holds() {
            if (hurried) {
                return false;
            }
            if (stalledTurns > 0) {
                stalledTurns--;
                return true;
            }
            if (oneIn(100)) {
                stalledTurns = scaled(300);
            }
            return below(100) < percent;
        }
    }

    private final SplittableRandom random;
    private boolean hurried;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    Lag lag() {
        return new Lag();
    }

    /** While hurried, no lag holds: whatever does not happen then cannot happen. */
    void setHurried(boolean hurried) {
        this.hurried = hurried;
    }

    /** Scales instead of dividing, since a run spends much of its time here. */
    int below(int bound) {
        return (int) ((Integer.toUnsignedLong(random.nextInt()) * bound) >>> Integer.SIZE);
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    /** From 1 to the most, with every order of magnitude as likely as the next. */
    int scaled(int most) {
        int least = 1 << below(Integer.SIZE - Integer.numberOfLeadingZeros(most));
        return between(least, Math.min(most, 2 * least - 1));
    }

    boolean oneIn(int odds) {
        return below(odds) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** The numbers below the bound, in any order. */
    List<Integer> permutation(int bound) {
        List<Integer> numbers =
                new ArrayList<>(IntStream.range(0, bound).boxed().toList());
        Collections.shuffle(numbers, random);
        return numbers;
    }
}
