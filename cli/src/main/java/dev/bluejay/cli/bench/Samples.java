package dev.bluejay.cli.bench;

import dev.bluejay.cli.bench.Sample.Metric;
import dev.bluejay.cli.bench.Sample.Series;
import dev.bluejay.cli.run.Route;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleBinaryOperator;

/**
 * The samples taken so far, and the figures that follow from them. Where a figure comes from two metrics, its quartiles
 * are those of the variant's own time against the other's median.
 */
final class Samples {
    private final Map<Series, List<Long>> values = new HashMap<>();

    void add(Series series, long value) {
        values.computeIfAbsent(series, _ -> new ArrayList<>()).add(value);
    }

    int count(Series series) {
        return valuesOf(series).size();
    }

    Route routeOf(Series series) {
        return valuesOf(series.with(Metric.DIRECT_CALLS)).stream().anyMatch(calls -> calls > 0)
                ? Route.DIRECT
                : Route.STAGED;
    }

    List<Row> rows() {
        return values.keySet().stream()
                .filter(series ->
                        series.metric() == Metric.PURE && series.variant().hasRow())
                .sorted(Comparator.comparing(Series::workload)
                        .thenComparingLong(Series::blockBytes)
                        .thenComparing(Series::variant))
                .map(this::row)
                .toList();
    }

    private Row row(Series pure) {
        Map<Figure, Quartiles> figures = new EnumMap<>(Figure.class);
        for (Figure figure : Figure.values()) {
            derive(figure, pure).ifPresent(quartiles -> figures.put(figure, quartiles));
        }
        List<Long> offloadedCalls = valuesOf(pure.with(Metric.OFFLOADED_CALLS));
        boolean offloaded = !offloadedCalls.isEmpty() && !offloadedCalls.contains(0L);
        String route = offloaded ? routeOf(pure).label() : "";
        return new Row(pure.workload(), pure.blockBytes(), pure.variant(), count(pure), offloaded, route, figures);
    }

    private Optional<Quartiles> derive(Figure figure, Series pure) {
        Series overall = pure.with(Metric.OVERALL);
        Variant baseline = pure.variant().baselines().getFirst();
        return switch (figure) {
            case PURE_US -> quartilesUs(pure);
            case PURE_RATIO -> relate(pure, betterBaseline(pure), (own, other) -> own / other);
            case OVERLAP_PERCENT ->
                relate(
                        pure.with(Metric.EXPOSED),
                        pure,
                        (exposed, own) -> Math.clamp(100 - 100 * exposed / own, 0, 100));
            case WORK_US -> quartilesUs(pure.with(baseline).with(Metric.WORK));
            case OVERALL_US -> quartilesUs(overall);
            case SPEED_UP -> relate(overall, betterBaseline(overall), (own, other) -> other / own);
            case POSTING_US -> quartilesUs(pure.with(Metric.POSTING));
            case HOST_CPU_US ->
                relate(
                        pure.with(Metric.OVERALL_CPU),
                        pure.with(baseline).with(Metric.WORK_CPU),
                        (all, work) -> all - work);
            case NONBLOCKING_RATIO ->
                pure.variant() == Variant.BLUEJAY_PERSISTENT
                        ? relate(pure, pure.with(Variant.BLUEJAY), (own, other) -> own / other)
                        : Optional.empty();
            case START_US -> quartilesUs(pure.with(Metric.START));
        };
    }

    /** Each metric has its own, since the quicker call need not be the one that overlaps better. */
    private Series betterBaseline(Series own) {
        return own.variant().baselines().stream()
                .map(own::with)
                .min(Comparator.comparingDouble(
                        series -> quartilesUs(series).map(Quartiles::median).orElse(Double.MAX_VALUE)))
                .orElseThrow();
    }

    private Optional<Quartiles> relate(Series own, Series other, DoubleBinaryOperator formula) {
        return quartilesUs(other)
                .flatMap(reference -> quartilesUs(own)
                        .map(quartiles -> quartiles.map(us -> formula.applyAsDouble(us, reference.median()))));
    }

    private Optional<Quartiles> quartilesUs(Series series) {
        return Optional.ofNullable(values.get(series))
                .map(timesNs -> Quartiles.of(timesNs.stream().mapToDouble(ns -> ns / 1e3)));
    }

    private List<Long> valuesOf(Series series) {
        return values.getOrDefault(series, List.of());
    }
}
