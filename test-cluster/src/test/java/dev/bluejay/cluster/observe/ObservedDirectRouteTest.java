package dev.bluejay.cluster.observe;

import static dev.bluejay.cluster.ranks.Straggler.BLOCK_BYTES;
import static dev.bluejay.cluster.ranks.Straggler.PROMPT_CALLS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Straggler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The run of {@link ObservedRunTest}, on the direct route. */
@Tag("long")
class ObservedDirectRouteTest {
    @Test
    void showsTheRouteInTheSummaryStatusMetricsAndTrace(@TempDir Path runs, @TempDir Path folder) throws IOException {
        int port = Probes.freePorts();
        Path trace = folder.resolve("trace.json");
        try (Running run = Launch.of(3, 2)
                .env("BLUEJAY_RUN_DIR", runs.toString())
                .env("BLUEJAY_ROUTE", "direct")
                .options("--metrics", "" + port, "--trace", trace.toString())
                .java(Straggler.class)
                .start()) {
            run.awaitOutput("holding");

            assertThat(Probes.run(Probes.status(runs)).out())
                    .containsPattern("direct +staged\n +0 .* +5 +0\n")
                    .contains("for rank 2 to post");
            assertThat(Probes.run(Probes.status(runs, "--json")).out())
                    .contains("\"routes\":{\"direct\":5,\"staged\":0},\"data_lanes\":2");
            assertThat(Probes.scrape(port))
                    .contains("bluejay_route_jobs_total{route=\"direct\"} 5.0", "bluejay_data_lanes 1.0");
            assertThat(run.finish("go\n").assertAllOffloaded().routes()).endsWith("18 direct, 0 staged");
        }

        List<JsonNode> events = new ObjectMapper()
                .readTree(trace.toFile())
                .get("traceEvents")
                .valueStream()
                .toList();
        assertThat(named("job", events).map(job -> job.at("/args/route").asText()))
                .containsOnly("direct");
        assertThat(named("exchange", events)).isEmpty();
        assertThat(named("write", events)
                        .mapToLong(write -> write.at("/args/bytes").asLong())
                        .sum())
                .as("all blocks but each rank's own")
                .isEqualTo((PROMPT_CALLS + 1) * 6L * BLOCK_BYTES);
    }

    private static Stream<JsonNode> named(String name, List<JsonNode> events) {
        return events.stream().filter(event -> event.get("name").asText().equals(name));
    }
}
