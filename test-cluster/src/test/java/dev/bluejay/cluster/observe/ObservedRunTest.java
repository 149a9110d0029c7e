package dev.bluejay.cluster.observe;

import static dev.bluejay.cluster.ranks.Straggler.BLOCK_BYTES;
import static dev.bluejay.cluster.ranks.Straggler.PROMPT_CALLS;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Straggler;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One run with everything switched on. Ranks 0 and 1 are on server 0, and rank 2, on server 1, is late once. */
class ObservedRunTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int CALLS = PROMPT_CALLS + 1;

    @TempDir
    private static Path runs;

    private static Result status;
    private static Result repeatedStatus;
    private static List<String> metrics;
    private static List<ResourceSpans> exported;
    private static List<JsonNode> events;

    @BeforeAll
    static void run(@TempDir Path folder) throws IOException {
        int port = Probes.freePorts();
        Path trace = folder.resolve("a trace.json");
        try (Collector collector = new Collector();
                Running run = Launch.of(3, 2)
                        .env("BLUEJAY_RUN_DIR", runs.toString())
                        .env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.endpoint())
                        .env("OTEL_SERVICE_NAME", "observed")
                        .options("--metrics", "" + port, "--trace", trace.toString())
                        .java(Straggler.class)
                        .start()) {
            run.awaitOutput("holding");
            try (Running repeating = new Running(Probes.status(runs, "--watch", "--json"), Probes.DEADLINE)) {
                status = Probes.run(Probes.status(runs));
                repeating.awaitOutput("\n");
                metrics = List.of(Probes.scrape(port), Probes.scrape(port + 1));
                run.finish("go\n").assertAllOffloaded();
                repeatedStatus = repeating.finish("");
            }
            exported = collector.received;
        }
        events = JSON.readTree(trace.toFile()).get("traceEvents").valueStream().toList();
    }

    @Test
    void statusNamesTheRankThatHoldsUpAJob() {
        assertThat(status.assertSucceeded().out())
                .containsPattern("\n +0 +\\S+ +2 +0 +1 +0 +5 +0 +0% of 256 MiB ")
                .containsPattern("\n +1 +\\S+ +1 +0 +0 +0 +5 +0 +0% of 256 MiB ")
                .containsPattern("\ncall 6 on group \\S+ (waits|has waited \\d+ s) for rank 2 to post\n");
    }

    @Test
    void repeatedStatusGivesLinesOfJsonUntilTheRunEnds() throws IOException {
        JsonNode first = JSON.readTree(
                repeatedStatus.assertSucceeded().out().lines().findFirst().orElseThrow());

        assertThat(first.at("/servers/0/sessions")).hasToString("[0,1]");
        assertThat(first.at("/servers/1/jobs/done").asInt()).isEqualTo(PROMPT_CALLS);
        assertThat(first.at("/waits/0/ranks_to_post")).hasToString("[2]");
    }

    @Test
    void leavesNoFileBehind() {
        assertThat(runs).isEmptyDirectory();
    }

    @Test
    void promtoolAcceptsTheMetrics() {
        metrics.forEach(text ->
                assertThat(Probes.promtool(text).assertSucceeded().err()).isEmpty());
    }

    @Test
    void metricsCountTheCallsThatWereMade() {
        for (int server = 0; server < 2; server++) {
            String text = metrics.get(server);
            int ranks = 2 - server;
            assertThat(value(text, "bluejay_jobs_total{outcome=\"done\"}")).isEqualTo(PROMPT_CALLS);
            assertThat(value(text, "bluejay_sessions")).isEqualTo(ranks);
            assertThat(value(text, "bluejay_open_jobs{state=\"ready\"}")).isEqualTo(1 - server);
            for (String direction : List.of("read", "write")) {
                assertThat(value(text, "bluejay_host_bytes_total{direction=\"" + direction + "\"}"))
                        .isEqualTo(3L * PROMPT_CALLS * ranks * BLOCK_BYTES);
            }
            for (String phase : List.of("job", "gather", "ticket", "queue", "read", "exchange", "write")) {
                assertThat(value(text, "bluejay_phase_seconds_count{phase=\"" + phase + "\"}"))
                        .isEqualTo(PROMPT_CALLS);
            }
        }
    }

    @Test
    void eachCallIsOneTraceWithTheSpansOfBothServers() {
        assertThat(exported)
                .allSatisfy(batch -> assertThat(batch.getResource().toString()).contains("observed", "bluejay.server"));
        Collection<List<Span>> traces = exported.stream()
                .flatMap(batch -> batch.getScopeSpansList().stream())
                .flatMap(scope -> scope.getSpansList().stream())
                .collect(groupingBy(Span::getTraceId))
                .values();

        assertThat(traces)
                .hasSize(CALLS)
                .allSatisfy(spans -> assertThat(spans)
                        .filteredOn(span -> span.getName().equals("alltoall"))
                        .hasSize(2)
                        .allSatisfy(job -> assertHoldsItsPhases(job, spans)));
    }

    @Test
    void theTraceShowsEveryChunkOfEveryServer() {
        assertThat(named("process_name"))
                .extracting(event -> event.at("/args/name").asText().substring(0, 8))
                .containsExactly("server 0", "server 1");
        assertThat(named("job")).hasSize(2 * CALLS);
        assertThat(named("exchange")).hasSizeGreaterThan(2 * CALLS).hasSameSizeAs(named("read"));
        for (String phase : List.of("read", "write")) {
            assertThat(named(phase).stream()
                            .mapToLong(event -> event.at("/args/bytes").asLong())
                            .sum())
                    .isEqualTo(CALLS * 9L * BLOCK_BYTES);
        }
    }

    @Test
    void theSlicesOfEachTrackNest() {
        var tracks = events.stream().filter(event -> event.has("dur")).collect(groupingBy(event -> event.get("tid")));

        assertThat(tracks.values()).hasSizeGreaterThan(4).allSatisfy(track -> {
            ArrayDeque<Long> openUntilNs = new ArrayDeque<>(List.of(Long.MAX_VALUE));
            for (JsonNode slice : track) {
                openUntilNs.removeIf(endNs -> endNs <= ns(slice, "ts"));
                assertThat(endNs(slice)).isBetween(ns(slice, "ts"), openUntilNs.peek());
                openUntilNs.push(endNs(slice));
            }
        });
    }

    @Test
    void noServerHasATicketBeforeTheOtherHasGatheredOnTheCommonClock() {
        long errorNs = ns(named("timeline begins").getLast().get("args"), "clock_error_us");
        for (JsonNode gather : named("gather")) {
            assertThat(named("ticket"))
                    .filteredOn(ticket -> ticket.at("/args/call").equals(gather.at("/args/call")))
                    .hasSize(2)
                    .allMatch(ticket -> endNs(ticket) + errorNs >= endNs(gather));
        }
    }

    private static void assertHoldsItsPhases(Span job, List<Span> spans) {
        assertThat(spans)
                .filteredOn(span -> span.getParentSpanId().equals(job.getSpanId()))
                .allMatch(span -> span.getStartTimeUnixNano() >= job.getStartTimeUnixNano())
                .allMatch(span -> span.getEndTimeUnixNano() <= job.getEndTimeUnixNano())
                .extracting(Span::getName)
                .containsExactlyInAnyOrder("read", "exchange", "write");
    }

    private static long value(String text, String series) {
        String line = text.lines()
                .filter(each -> each.startsWith(series + " "))
                .findFirst()
                .orElseThrow();
        return (long) Double.parseDouble(line.substring(series.length()));
    }

    private static List<JsonNode> named(String name) {
        return events.stream()
                .filter(event -> event.get("name").asText().equals(name))
                .toList();
    }

    private static long ns(JsonNode event, String field) {
        return Math.round(event.get(field).asDouble() * 1000);
    }

    private static long endNs(JsonNode slice) {
        return ns(slice, "ts") + ns(slice, "dur");
    }
}
