package dev.bluejay.server.observe.trace;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.event.ServerEvent;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Counts the spans that have yet to reach the collector, and warns once, whatever keeps them from it. */
final class SpanDeliveries {
    private final AtomicLong missing = new AtomicLong();
    private final AtomicBoolean warned = new AtomicBoolean();
    private final int server;
    private final Consumer<ServerEvent> listener;

    SpanDeliveries(int server, Consumer<ServerEvent> listener) {
        this.server = server;
        this.listener = listener;
    }

    void expectOne() {
        missing.incrementAndGet();
    }

    void warnOfMissing() {
        if (missing.get() > 0) {
            warn(
                    "the collector has not taken " + missing.get()
                            + " in time; check that it is up at OTEL_EXPORTER_OTLP_ENDPOINT, or sample with OTEL_TRACES_SAMPLER");
        }
    }

    void warn(String cause) {
        if (!warned.getAndSet(true)) {
            listener.accept(new ServerEvent(ServerEvent.Kind.SPANS_LOST, server, Fault.oneLine(cause)));
        }
    }

    SpanExporter counting(SpanExporter exporter) {
        return new SpanExporter() {
            @Override
            public CompletableResultCode export(Collection<SpanData> spans) {
                int count = spans.size();
                CompletableResultCode result = exporter.export(spans);
                CompletableResultCode counted = new CompletableResultCode();
                result.whenComplete(() -> {
                    onExported(count, result);
                    counted.succeed();
                });
                return counted;
            }

            @Override
            public CompletableResultCode flush() {
                return exporter.flush();
            }

            @Override
            public CompletableResultCode shutdown() {
                return exporter.shutdown();
            }
        };
    }

    private void onExported(int spans, CompletableResultCode result) {
        if (result.isSuccess()) {
            missing.addAndGet(-spans);
        } else {
            warn(
                    "the collector did not take them; check that it is up at OTEL_EXPORTER_OTLP_ENDPOINT, and speaks OTLP over HTTP");
        }
    }
}
