package dev.bluejay.server.observe.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.ServerIdentity;
import dev.bluejay.server.observe.Sink;
import dev.bluejay.server.observe.proto.Phase;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigProperties;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Sends a span for each job, with a child for its read, exchange and write. The OTEL_* variables say where and how. */
public final class Spans implements Sink {
    private static final Duration LAST_EXPORT = Duration.ofSeconds(2);
    private static final List<Phase> CHILDREN = List.of(Phase.READ, Phase.EXCHANGE, Phase.WRITE);

    /** The SDK would log every failed export. The field keeps the logger, and so its level, from being collected. */
    private static final Logger SDK_LOG = Logger.getLogger("io.opentelemetry");

    private final SpanDeliveries deliveries;
    private final long epochOffsetNs;
    private final JobIds ids;
    private final OpenTelemetrySdk sdk;
    private final Tracer tracer;

    private Spans(ServerIdentity self, long epochOffsetNs, SpanDeliveries deliveries) {
        this.deliveries = deliveries;
        this.epochOffsetNs = epochOffsetNs;
        ids = new JobIds(self.run());
        sdk = AutoConfiguredOpenTelemetrySdk.builder()
                .addPropertiesSupplier(Spans::defaults)
                .addPropertiesCustomizer(Spans::overrides)
                .addResourceCustomizer((resource, _) -> describe(self).merge(resource))
                .addTracerProviderCustomizer((provider, _) -> provider.setIdGenerator(ids))
                .addSpanExporterCustomizer((exporter, _) -> deliveries.counting(exporter))
                .disableShutdownHook()
                .build()
                .getOpenTelemetrySdk();
        tracer = sdk.getTracer("dev.bluejay.server");
    }

    /** The variables may be meant for the program, so settings that are of no use here cost only a warning. */
    public static Sink start(ServerIdentity self, long epochOffsetNs, Consumer<ServerEvent> listener) {
        SDK_LOG.setLevel(Level.OFF);
        SpanDeliveries deliveries = new SpanDeliveries(self.server(), listener);
        try {
            return new Spans(self, epochOffsetNs, deliveries);
        } catch (ConfigurationException | IllegalArgumentException e) {
            deliveries.warn(String.valueOf(e.getMessage()));
            return _ -> {};
        }
    }

    @Override
    public void onJob(JobRecord job) {
        ids.moveTo(job.id);
        Span whole = builder(JobRecord.collective(job.kind), job, Phase.JOB)
                .setNoParent()
                .setAttribute("bluejay.group", Long.toString(job.id.group()))
                .setAttribute("bluejay.call", job.id.sequence() + 1)
                .setAttribute("bluejay.ranks", job.ranks)
                .setAttribute("bluejay.route", JobRecord.route(job.direct))
                .setAttribute("bluejay.block_bytes", job.blockBytes)
                .setAttribute("bluejay.chunks", job.chunks)
                .setAttribute("bluejay.read_bytes", job.readBytes)
                .setAttribute("bluejay.written_bytes", job.writtenBytes)
                .startSpan();
        if (job.fault != null) {
            whole.setStatus(StatusCode.ERROR, job.fault.cause());
        }
        for (Phase phase : CHILDREN) {
            if (job.hasPassed(phase)) {
                end(
                        builder(JobRecord.label(phase), job, phase)
                                .setParent(Context.root().with(whole))
                                .startSpan(),
                        job,
                        phase);
            }
        }
        end(whole, job, Phase.JOB);
    }

    @Override
    public void close() {
        sdk.shutdown().join(LAST_EXPORT.toMillis(), MILLISECONDS);
        deliveries.warnOfMissing();
    }

    private SpanBuilder builder(String name, JobRecord job, Phase phase) {
        return tracer.spanBuilder(name).setStartTimestamp(job.startNs(phase) + epochOffsetNs, NANOSECONDS);
    }

    private void end(Span span, JobRecord job, Phase phase) {
        if (span.getSpanContext().isSampled()) {
            deliveries.expectOne();
        }
        span.end(job.endNs(phase) + epochOffsetNs, NANOSECONDS);
    }

    /** Records come in bursts, which the usual queue of 2048 would not hold. */
    private static Map<String, String> defaults() {
        return Map.of(
                "otel.service.name", "bluejay",
                "otel.exporter.otlp.protocol", "http/protobuf",
                "otel.bsp.max.queue.size", "16384");
    }

    private static Map<String, String> overrides(ConfigProperties settings) {
        String protocol = settings.getString("otel.exporter.otlp.protocol", "");
        if (settings.getString("otel.exporter.otlp.traces.protocol", protocol).equals("grpc")) {
            throw new ConfigurationException("servers do not speak grpc; use http/protobuf, usually at port 4318");
        }
        return Map.of("otel.traces.exporter", "otlp", "otel.metrics.exporter", "none", "otel.logs.exporter", "none");
    }

    private static Resource describe(ServerIdentity self) {
        return Resource.builder()
                .put("host.name", self.machine())
                .put("bluejay.server", self.server())
                .build();
    }

    /** Derives a trace's id from its job's, so that all servers agree on it, and on sampling it, without a message. */
    private static final class JobIds implements IdGenerator {
        private final long run;
        private String traceId = TraceId.getInvalid();

        JobIds(String run) {
            this.run = UUID.nameUUIDFromBytes(run.getBytes(UTF_8)).getMostSignificantBits();
        }

        void moveTo(JobId job) {
            byte[] name = ByteBuffer.allocate(3 * Long.BYTES)
                    .putLong(run)
                    .putLong(job.group())
                    .putLong(job.sequence())
                    .array();
            UUID hash = UUID.nameUUIDFromBytes(name);
            // Samplers go by the low half, in which a UUID has fixed bits.
            traceId = TraceId.fromLongs(
                    hash.getMostSignificantBits(), new SplittableRandom(hash.getLeastSignificantBits()).nextLong());
        }

        @Override
        public String generateTraceId() {
            return traceId;
        }

        @Override
        public String generateSpanId() {
            return IdGenerator.random().generateSpanId();
        }
    }
}
