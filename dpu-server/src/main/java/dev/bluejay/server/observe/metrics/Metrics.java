package dev.bluejay.server.observe.metrics;

import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.Recorder;
import dev.bluejay.server.observe.Sink;
import dev.bluejay.server.observe.TelemetryException;
import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.Phase;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.status.StatusQueries;
import io.prometheus.metrics.core.datapoints.DistributionDataPoint;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Serves Prometheus. Counts are the engine's own, taken at each scrape; only the histograms come from records. */
public final class Metrics implements Sink {
    private static final double NS_PER_S = 1e9;

    private static final double[] BOUNDS_S = {
        1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60
    };

    private final Histogram phases = Histogram.builder()
            .name("bluejay_phase_seconds")
            .help("How long the jobs that succeeded spent in each phase.")
            .labelNames("phase")
            .classicOnly()
            .classicUpperBounds(BOUNDS_S)
            .withoutExemplars()
            .build();
    private final Map<Phase, DistributionDataPoint> byPhase = new EnumMap<>(Phase.class);
    private final StatusQueries queries;
    private final Recorder recorder;
    private final HTTPServer http;

    public Metrics(InetSocketAddress address, StatusQueries queries, Recorder recorder) {
        this.queries = queries;
        this.recorder = recorder;
        for (Phase phase : Phase.values()) {
            byPhase.put(phase, phases.labelValues(JobRecord.label(phase)));
        }
        PrometheusRegistry registry = new PrometheusRegistry();
        registry.register((MultiCollector) this::collect);
        try {
            http = HTTPServer.builder()
                    .inetAddress(InetAddress.getByName(address.getHostString()))
                    .port(address.getPort())
                    .registry(registry)
                    .buildAndStart();
        } catch (IOException e) {
            throw new TelemetryException(
                    "cannot serve metrics at " + address.getHostString() + ", port " + address.getPort() + ": "
                            + e.getMessage() + "; give --metrics a free port and an address of this machine");
        }
    }

    @Override
    public void onJob(JobRecord job) {
        byPhase.forEach((phase, histogram) -> {
            if (job.fault == null && job.hasPassed(phase)) {
                histogram.observe((job.endNs(phase) - job.startNs(phase)) / NS_PER_S);
            }
        });
    }

    @Override
    public void close() {
        http.close();
    }

    private MetricSnapshots collect() {
        Optional<Snapshot> state = queries.askThisServer();
        recorder.drain();
        List<MetricSnapshot> metrics = new ArrayList<>(List.of(
                phases.collect(),
                gauge(
                        "serving",
                        "Whether the engine answered. If not, its counts are left out.",
                        level(state.isPresent() ? 1 : 0)),
                counter(
                        "dropped_records",
                        "Records that came faster than they were read.",
                        total(recorder.dropped()))));
        state.ifPresent(snapshot -> metrics.addAll(describe(snapshot)));
        return new MetricSnapshots(metrics);
    }

    private static List<MetricSnapshot> describe(Snapshot state) {
        Counts counts = state.getCounts();
        return List.of(
                gauge("sessions", "Host ranks that are connected.", level(state.getSessionsCount())),
                gauge("data_lanes", "Ranks of other servers that this one can read from.", level(state.getDataLanes())),
                gauge(
                        "open_jobs",
                        "Jobs that have yet to end.",
                        level(counts.getGathering(), "state", "gathering"),
                        level(counts.getReady(), "state", "ready"),
                        level(counts.getRunning(), "state", "running")),
                counter(
                        "jobs",
                        "Jobs that have ended.",
                        total(counts.getDone(), "outcome", "done"),
                        total(counts.getFailed(), "outcome", "failed")),
                counter(
                        "route_jobs",
                        "Jobs that have succeeded, by their route.",
                        total(counts.getDoneDirect(), "route", JobRecord.route(true)),
                        total(counts.getDone() - counts.getDoneDirect(), "route", JobRecord.route(false))),
                counter(
                        "collective_jobs",
                        "Jobs that have succeeded, by their collective.",
                        JobRecord.doneByCollective(counts).entrySet().stream()
                                .map(done -> total(done.getValue(), "collective", done.getKey()))
                                .toArray(CounterDataPointSnapshot[]::new)),
                counter(
                        "host_bytes",
                        "Bytes read from hosts and written to them.",
                        total(counts.getReadBytes(), "direction", "read"),
                        total(counts.getWrittenBytes(), "direction", "write")),
                gauge("staging_bytes", "The size of staging.", level(state.getStagingBytes())),
                gauge("staging_used_bytes", "The size of the slots that hold a chunk.", level(state.getBusyBytes())));
    }

    private static GaugeSnapshot gauge(String name, String help, GaugeDataPointSnapshot... points) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name("bluejay_" + name).help(help);
        List.of(points).forEach(gauge::dataPoint);
        return gauge.build();
    }

    private static CounterSnapshot counter(String name, String help, CounterDataPointSnapshot... points) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name("bluejay_" + name).help(help);
        List.of(points).forEach(counter::dataPoint);
        return counter.build();
    }

    private static GaugeDataPointSnapshot level(long value, String... label) {
        return GaugeDataPointSnapshot.builder()
                .value((double) value)
                .labels(Labels.of(label))
                .build();
    }

    private static CounterDataPointSnapshot total(long value, String... label) {
        return CounterDataPointSnapshot.builder()
                .value((double) value)
                .labels(Labels.of(label))
                .build();
    }
}
