package dev.bluejay.cli.bench;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;

/** A scale from zero to a round number, with a few round ticks. */
record Axis(BigDecimal step, int steps) {
    private static final int MAX_STEPS = 6;

    /** {@code largest} must be positive. */
    static Axis reaching(double largest) {
        int exponent = (int) Math.floor(Math.log10(largest / MAX_STEPS));
        BigDecimal step = IntStream.of(1, 2, 5, 10)
                .mapToObj(digit -> BigDecimal.valueOf(digit).scaleByPowerOfTen(exponent))
                .filter(candidate -> largest / candidate.doubleValue() <= MAX_STEPS)
                .findFirst()
                .orElseThrow();
        return new Axis(step, (int) Math.ceil(largest / step.doubleValue()));
    }

    List<BigDecimal> ticks() {
        return IntStream.rangeClosed(0, steps)
                .mapToObj(count -> step.multiply(BigDecimal.valueOf(count)).stripTrailingZeros())
                .toList();
    }

    /** From 0 to 1. A value beyond the scale is at its end. */
    double position(double value) {
        return Math.clamp(value / (step.doubleValue() * steps), 0, 1);
    }
}
