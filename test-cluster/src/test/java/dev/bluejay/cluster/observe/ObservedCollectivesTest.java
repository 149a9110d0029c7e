package dev.bluejay.cluster.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Running;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class ObservedCollectivesTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private static final List<String> JOBS_OF_BOTH_SERVERS = Stream.of(
                    "alltoall", "allgather", "allgather", "broadcast")
            .flatMap(call -> Stream.of(call, call))
            .toList();

    @Test
    void namesThemInStatusMetricsSpansAndTrace(@TempDir Path runs, @TempDir Path folder) throws IOException {
        int port = Probes.freePorts();
        Path trace = folder.resolve("trace.json");
        try (Collector collector = new Collector();
                Running run = Launch.of(2, 2)
                        .env("BLUEJAY_RUN_DIR", runs.toString())
                        .env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.endpoint())
                        .options("--mode", "always", "--route", "direct")
                        .options("--metrics", "" + port, "--trace", trace.toString())
                        .program(Mpi.OPEN_MPI.compileProgram("late_broadcast"))
                        .start()) {
            run.awaitOutput("holding");
            assertHeld(runs, port);
            run.finish("\n").assertAllOffloaded().assertDirect();

            assertThat(collector.received.stream()
                            .flatMap(batch -> batch.getScopeSpansList().stream())
                            .flatMap(scope -> scope.getSpansList().stream())
                            .filter(span -> span.getParentSpanId().isEmpty())
                            .map(Span::getName))
                    .containsExactlyInAnyOrderElementsOf(JOBS_OF_BOTH_SERVERS);
        }
        assertThat(JSON.readTree(trace.toFile())
                        .get("traceEvents")
                        .valueStream()
                        .filter(event -> event.get("name").asText().equals("job"))
                        .map(job -> job.at("/args/collective").asText()))
                .containsExactlyInAnyOrderElementsOf(JOBS_OF_BOTH_SERVERS);
    }

    private static void assertHeld(Path runs, int port) throws IOException {
        assertThat(Probes.run(Probes.status(runs)).out())
                .containsPattern("direct +staged +alltoall +allgather\n +0 .* +3 +0 +1 +2\n")
                .containsPattern("\ncall 4 on group \\S+ \\(broadcast\\) .* for rank 0 to post\n");

        JsonNode status =
                JSON.readTree(Probes.run(Probes.status(runs, "--json")).out());
        assertThat(status.at("/servers/1/collectives")).hasToString("{\"alltoall\":1,\"broadcast\":0,\"allgather\":2}");
        assertThat(status.at("/waits/0/collective").asText()).isEqualTo("broadcast");

        assertThat(Probes.scrape(port))
                .contains(
                        "bluejay_jobs_total{outcome=\"done\"} 3.0",
                        "bluejay_collective_jobs_total{collective=\"alltoall\"} 1.0",
                        "bluejay_collective_jobs_total{collective=\"allgather\"} 2.0",
                        "bluejay_collective_jobs_total{collective=\"broadcast\"} 0.0");
    }
}
