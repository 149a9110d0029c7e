package dev.bluejay.cli.bench;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;

/** A median, with the quartiles between which the middle half of the samples lie. */
record Quartiles(double median, double lowerQuartile, double upperQuartile) {
    static Quartiles of(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return new Quartiles(quantile(sorted, 0.5), quantile(sorted, 0.25), quantile(sorted, 0.75));
    }

    /** The function must only rise or only fall. */
    Quartiles map(DoubleUnaryOperator function) {
        double lower = function.applyAsDouble(lowerQuartile);
        double upper = function.applyAsDouble(upperQuartile);
        return new Quartiles(function.applyAsDouble(median), Math.min(lower, upper), Math.max(lower, upper));
    }

    double interquartileRange() {
        return upperQuartile - lowerQuartile;
    }

    private static double quantile(double[] sorted, double fraction) {
        double position = fraction * (sorted.length - 1);
        double below = sorted[(int) Math.floor(position)];
        double above = sorted[(int) Math.ceil(position)];
        return below + (above - below) * (position - Math.floor(position));
    }
}
