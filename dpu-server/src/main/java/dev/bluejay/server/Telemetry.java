package dev.bluejay.server;

import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.observe.JobTracker;
import dev.bluejay.server.observe.Recorder;
import dev.bluejay.server.observe.ServerIdentity;
import dev.bluejay.server.observe.TelemetryChannel;
import dev.bluejay.server.observe.metrics.Metrics;
import dev.bluejay.server.observe.proto.RunStatus;
import dev.bluejay.server.observe.proto.Timeline;
import dev.bluejay.server.observe.status.StatusQueries;
import dev.bluejay.server.observe.status.StatusService;
import dev.bluejay.server.observe.status.WaitMonitor;
import dev.bluejay.server.observe.trace.Spans;
import dev.bluejay.server.observe.trace.TraceBuffer;
import dev.bluejay.server.observe.trace.TraceCollector;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that observes one server. With nothing switched on it only counts and answers, and starts no thread and no library. */
public final class Telemetry implements EngineObserver, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Telemetry.class);

    /** What is switched on. */
    public record Settings(@Nullable InetSocketAddress metrics, boolean spans, boolean trace) {}

    private final ServerIdentity self;
    private final LongSupplier clock;
    private final Consumer<ServerEvent> listener;
    private final long epochOffsetNs;
    private final StatusQueries queries;
    private final JobTracker jobs;
    private final @Nullable Recorder recorder;
    private @Nullable TraceBuffer traceBuffer;
    private List<Timeline> trace = List.of();
    private volatile boolean seenAJob;

    /** The clock counts nanoseconds, and never goes back. The listener may be called from any thread. */
    public Telemetry(ServerIdentity self, Settings settings, LongSupplier clock, Consumer<ServerEvent> listener) {
        this.self = self;
        this.clock = clock;
        this.listener = listener;
        Instant now = Instant.now();
        long nowNs = clock.getAsLong();
        epochOffsetNs = ChronoUnit.NANOS.between(Instant.EPOCH, now) - nowNs;
        queries = new StatusQueries(self);
        if (settings.metrics() == null && !settings.spans() && !settings.trace()) {
            recorder = null;
            jobs = new JobTracker();
            return;
        }
        recorder = new Recorder();
        jobs = recorder.newTracker(clock, settings.trace());
        if (settings.trace()) {
            traceBuffer = new TraceBuffer(self);
            recorder.add(traceBuffer);
        }
        if (settings.metrics() != null) {
            recorder.add(new Metrics(settings.metrics(), queries, recorder));
        }
        if (settings.spans()) {
            recorder.add(Spans.start(self, epochOffsetNs, listener));
        }
    }

    @Override
    public JobObserver onPosted(JobId job, int ranks) {
        if (!seenAJob) {
            seenAJob = true;
        }
        return jobs.track(job, ranks);
    }

    @Override
    public void onEvent(ServerEvent event) {
        listener.accept(event);
    }

    /** Asks all servers for their state, and waits a little for the answers. Not for the engine's thread. */
    public RunStatus status() {
        return queries.askAll();
    }

    /** What has been collected here, which is nothing except on server 0. */
    public List<Timeline> trace() {
        return trace;
    }

    /** Any thread may ask. */
    boolean hasSeenAJob() {
        return seenAJob;
    }

    JobTracker jobs() {
        return jobs;
    }

    /** The engine's thread must poll the result, for as long as it serves. */
    StatusService serveStatus(Engine engine, TelemetryChannel channel, Consumer<String> waitLog) {
        return new StatusService(
                new StatusService.Source(self.machine(), engine.sessions, engine.groups, engine.staging, jobs),
                channel,
                queries,
                new WaitMonitor(engine.groups, engine.route, channel, waitLog));
    }

    /** All servers call this once their engines have stopped, with a way to take in control messages. */
    void collectTrace(TelemetryChannel channel, Duration timeout, Runnable progress) {
        if (recorder != null && traceBuffer != null) {
            recorder.drain();
            Timeline own = traceBuffer.toTimeline(recorder.dropped());
            trace = new TraceCollector(channel, clock, timeout, progress).collect(own, epochOffsetNs);
        }
    }

    @Override
    public void close() {
        if (recorder != null) {
            recorder.close();
            if (recorder.dropped() > 0) {
                LOG.warn(
                        "server {} dropped {} telemetry records, which came too fast",
                        self.server(),
                        recorder.dropped());
            }
        }
    }
}
