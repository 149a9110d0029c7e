package dev.bluejay.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TelemetryOptionsTest {
    @Test
    void spansAreOffUnlessTheVariablesAskForOtlp() {
        String endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT";

        assertThat(List.of(Map.of(endpoint, "x"), Map.of("OTEL_TRACES_EXPORTER", "console, otlp")))
                .allMatch(TelemetryOptions::asksForSpans);
        assertThat(List.of(
                        Map.of("OTEL_SERVICE_NAME", "x"),
                        Map.of(endpoint, ""),
                        Map.of(endpoint, "x", "OTEL_TRACES_EXPORTER", "none"),
                        Map.of(endpoint, "x", "OTEL_SDK_DISABLED", "TRUE")))
                .noneMatch(TelemetryOptions::asksForSpans);
    }
}
