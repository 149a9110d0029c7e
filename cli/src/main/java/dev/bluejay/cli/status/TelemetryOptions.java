package dev.bluejay.cli.status;

import dev.bluejay.cli.devices.Machine;
import dev.bluejay.server.Telemetry;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.observe.ServerIdentity;
import dev.bluejay.server.observe.TelemetryException;
import dev.bluejay.server.observe.proto.Timeline;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user wants to see of a run's servers, beyond their status and what the OTEL_* variables ask for.
 *
 * @param metrics unresolved, with the port of a machine's first server
 */
public record TelemetryOptions(
        @Nullable InetSocketAddress metrics, @Nullable TraceFile trace) {
    private static final int LAST_PORT = 65_535;

    /** The options that give {@code bluejay serve} the same. */
    public List<String> options() {
        List<String> options = new ArrayList<>();
        if (metrics != null) {
            String host = metrics.getHostString();
            options.add("--metrics=" + (host.contains(":") ? "[" + host + "]" : host) + ":" + metrics.getPort());
        }
        if (trace != null) {
            // A launcher's servers send it their timelines, and open no file.
            options.add("--trace=-");
        }
        return options;
    }

    /** Starts the telemetry of this process, which is the {@code local}-th server on its machine. */
    public Telemetry open(int server, int servers, int local, Consumer<ServerEvent> listener) {
        Map<String, String> environment = System.getenv();
        ServerIdentity self = new ServerIdentity(server, Math.max(1, servers), Machine.name(), nameOfRun(environment));
        Telemetry.Settings settings =
                new Telemetry.Settings(metricsOf(local), asksForSpans(environment), trace != null);
        return new Telemetry(self, settings, System::nanoTime, listener);
    }

    public boolean asksForAnything() {
        return metrics != null || trace != null || asksForSpans(System.getenv());
    }

    public void checkTrace() {
        if (trace != null) {
            trace.check();
        }
    }

    /** A trace that cannot be written is reported, and changes nothing about how the run has ended. */
    public void writeTrace(List<Timeline> timelines) {
        if (trace != null) {
            try {
                trace.append(timelines);
            } catch (TelemetryException e) {
                System.err.println("bluejay: " + e.getMessage());
            }
        }
    }

    /** Whether these variables ask for spans over OTLP. */
    static boolean asksForSpans(Map<String, String> environment) {
        if (environment.getOrDefault("OTEL_SDK_DISABLED", "").equalsIgnoreCase("true")) {
            return false;
        }
        String exporters = environment.getOrDefault("OTEL_TRACES_EXPORTER", "");
        return exporters.isBlank()
                ? Stream.of("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
                        .anyMatch(name -> !environment.getOrDefault(name, "").isBlank())
                : Stream.of(exporters.split(",", -1)).map(String::strip).anyMatch("otlp"::equals);
    }

    private @Nullable InetSocketAddress metricsOf(int local) {
        if (metrics == null) {
            return null;
        }
        if (metrics.getPort() + local > LAST_PORT) {
            throw new TelemetryException("the ports of --metrics count up past " + LAST_PORT + "; give a lower one");
        }
        return InetSocketAddress.createUnresolved(metrics.getHostString(), metrics.getPort() + local);
    }

    /** mpirun gives all ranks a name, which may recur, and a random key. */
    private static String nameOfRun(Map<String, String> environment) {
        String name = environment.getOrDefault("PMIX_NAMESPACE", "")
                + environment.getOrDefault("OMPI_MCA_orte_precondition_transports", "");
        return name.isEmpty() ? Long.toString(System.nanoTime()) : name;
    }
}
