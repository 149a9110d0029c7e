package dev.bluejay.cli.bench;

import java.math.BigDecimal;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** A scale for ratios, from its first round tick to its last. It always holds 1. */
record Axis(List<BigDecimal> ticks, DoubleUnaryOperator scale) {
    private static final int MAX_STEPS = 6;

    /** Starts at zero. */
    static Axis linear(double largest) {
        double top = Math.max(1, largest);
        int exponent = (int) Math.floor(Math.log10(top / MAX_STEPS));
        BigDecimal step = IntStream.of(1, 2, 5, 10)
                .mapToObj(digit -> BigDecimal.valueOf(digit).scaleByPowerOfTen(exponent))
                .filter(candidate -> top / candidate.doubleValue() <= MAX_STEPS)
                .findFirst()
                .orElseThrow();
        List<BigDecimal> ticks = IntStream.rangeClosed(0, (int) Math.ceil(top / step.doubleValue()))
                .mapToObj(count -> step.multiply(BigDecimal.valueOf(count)).stripTrailingZeros())
                .toList();
        return new Axis(ticks, DoubleUnaryOperator.identity());
    }

    /** Has a tick at each power of two, so that one large ratio does not flatten those near 1. */
    static Axis logarithmic(double smallest, double largest) {
        List<BigDecimal> ticks = IntStream.rangeClosed(
                        Math.min(-1, Math.getExponent(smallest)), Math.max(0, Math.getExponent(largest)) + 1)
                .mapToObj(exponent ->
                        BigDecimal.valueOf(Math.scalb(1.0, exponent)).stripTrailingZeros())
                .toList();
        return new Axis(ticks, Math::log);
    }

    /** From 0 to 1. A value beyond the scale is at its end. */
    double position(double value) {
        double first = scale.applyAsDouble(ticks.getFirst().doubleValue());
        double last = scale.applyAsDouble(ticks.getLast().doubleValue());
        return Math.clamp((scale.applyAsDouble(value) - first) / (last - first), 0, 1);
    }
}
