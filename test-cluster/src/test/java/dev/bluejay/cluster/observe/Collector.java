package dev.bluejay.cluster.observe;

import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Receives OTLP over HTTP on loopback. */
final class Collector implements AutoCloseable {
    final List<ResourceSpans> received = new CopyOnWriteArrayList<>();

    private final HttpServer http;

    Collector() throws IOException {
        http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        http.createContext("/v1/traces", exchange -> {
            try (exchange) {
                received.addAll(ExportTraceServiceRequest.parseFrom(exchange.getRequestBody())
                        .getResourceSpansList());
                exchange.sendResponseHeaders(200, -1);
            }
        });
        http.start();
    }

    String endpoint() {
        return "http://127.0.0.1:" + http.getAddress().getPort();
    }

    @Override
    public void close() {
        http.stop(0);
    }
}
