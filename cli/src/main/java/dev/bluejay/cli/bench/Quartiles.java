package dev.bluejay.cli.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;

/** A median, with the quartiles between which the middle half of the samples lie. */
record Quartiles(double median, double q1, double q3) {
    /** The numbers that programs read. Times keep their nanoseconds. */
    record Decimals(BigDecimal median, BigDecimal q1, BigDecimal q3) {}

    static Quartiles of(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return new Quartiles(quantile(sorted, 0.5), quantile(sorted, 0.25), quantile(sorted, 0.75));
    }

    /** The function must only rise or only fall. */
    Quartiles map(DoubleUnaryOperator function) {
        double lower = function.applyAsDouble(q1);
        double upper = function.applyAsDouble(q3);
        return new Quartiles(function.applyAsDouble(median), Math.min(lower, upper), Math.max(lower, upper));
    }

    @JsonValue
    Decimals decimals() {
        return new Decimals(decimal(median), decimal(q1), decimal(q3));
    }

    static BigDecimal decimal(double value) {
        return BigDecimal.valueOf(value).setScale(3, RoundingMode.HALF_EVEN);
    }

    private static double quantile(double[] sorted, double fraction) {
        double position = fraction * (sorted.length - 1);
        double below = sorted[(int) Math.floor(position)];
        double above = sorted[(int) Math.ceil(position)];
        return below + (above - below) * (position - Math.floor(position));
    }
}
