package dev.bluejay.server.observe;

import dev.bluejay.server.event.Observer;
import dev.bluejay.server.observe.status.Snapshot;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One server's view inside. With nothing switched on it only answers surveys, and starts no thread and no library. */
public final class Telemetry implements AutoCloseable {
    /** How the one warning about the collector begins. */
    public static final String SPANS_WARNING = "spans are being lost: ";

    /** What is switched on. */
    public record Settings(@Nullable InetSocketAddress metrics, boolean spans, boolean trace) {}

    private final Identity self;
    private final LongSupplier clock;
    private final long epochOffsetNs;
    private final Surveyor surveyor;
    private final @Nullable History history;
    private final @Nullable Recorder recorder;
    private List<Timeline> trace = List.of();

    /** The clock counts nanoseconds, and never goes back. */
    public Telemetry(Identity self, Settings settings, LongSupplier clock) {
        this.self = self;
        this.clock = clock;
        Instant now = Instant.now();
        long nowNs = clock.getAsLong();
        epochOffsetNs = ChronoUnit.NANOS.between(Instant.EPOCH, now) - nowNs;
        surveyor = new Surveyor(self);
        history = settings.trace() ? new History(self.servers()) : null;
        recorder = settings.metrics() != null || settings.spans() || settings.trace()
                ? new Recorder(clock, history)
                : null;
        if (recorder != null && settings.metrics() != null) {
            recorder.add(new Metrics(settings.metrics(), surveyor, recorder));
        }
        if (recorder != null && settings.spans()) {
            recorder.add(Spans.start(self, epochOffsetNs));
        }
    }

    /** Whether these variables ask for spans over OTLP. */
    public static boolean asksForSpans(Map<String, String> environment) {
        if (environment.getOrDefault("OTEL_SDK_DISABLED", "").equalsIgnoreCase("true")) {
            return false;
        }
        String exporters = environment.getOrDefault("OTEL_TRACES_EXPORTER", "");
        return exporters.isBlank()
                ? Stream.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
                        .anyMatch(name -> !environment.getOrDefault(name, "").isBlank())
                : Stream.of(exporters.split(",", -1)).map(String::strip).anyMatch("otlp"::equals);
    }

    /** Asks all servers for their state, and waits a little for the answers. Not for the engine's thread. */
    public Survey survey() {
        return surveyor.askAll();
    }

    public Observer observer() {
        return recorder == null ? Observer.NONE : recorder.observer();
    }

    /** The engine's thread calls this between polls. */
    public void poll(Courier courier, Supplier<Snapshot> snapshots) {
        surveyor.poll(courier, snapshots);
    }

    /** All servers call this once their engines have stopped, with a way to deliver control messages. */
    public void gatherTrace(Courier courier, Duration timeout, Runnable progress) {
        if (recorder != null && history != null) {
            recorder.drain();
            Timeline own = history.toTimeline(self, recorder.dropped());
            trace = new Gathering(courier, clock, timeout, progress).gather(own, epochOffsetNs);
        }
    }

    /** What has been gathered here, which is nothing except on server 0. */
    public List<Timeline> trace() {
        return trace;
    }

    @Override
    public void close() {
        if (recorder != null) {
            recorder.close();
            if (recorder.dropped() > 0) {
                LoggerFactory.getLogger(Telemetry.class)
                        .warn(
                                "server {} dropped {} telemetry records, which came too fast",
                                self.server(),
                                recorder.dropped());
            }
        }
    }
}
