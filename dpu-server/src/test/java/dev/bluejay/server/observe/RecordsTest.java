package dev.bluejay.server.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.JobObserver;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordsTest {
    private static final JobId JOB = new JobId(7, 0);

    @Test
    void aFullRingDropsAndCountsUntilItIsDrained() {
        Ring<Integer> ring = new Ring<>(3);
        List<Integer> read = new ArrayList<>();

        IntStream.range(0, 5).forEach(ring::offer);
        ring.drain(read::add);
        ring.offer(5);
        ring.drain(read::add);

        assertThat(read).containsExactly(0, 1, 2, 5);
        assertThat(ring.dropped()).isEqualTo(2);
    }

    @Test
    void theTurnsOfAFailedJobLeaveItsRecordAlone() {
        Ring<JobRecord> jobs = new Ring<>(2);
        JobObserver job = new Stopwatch(new AtomicLong()::incrementAndGet, jobs, null).onPosted(JOB, 2);
        job.onReady();
        job.onTicket(64);
        job.onEnded(Fault.badRequest("no"));
        job.onReading(0, 0);
        job.onExchanging(0, 64);

        List<JobRecord> read = new ArrayList<>();
        jobs.drain(read::add);
        assertThat(read).singleElement().satisfies(record -> {
            assertThat(record.fault).isNotNull();
            assertThat(Phase.values())
                    .filteredOn(record::hasPassed)
                    .containsExactly(Phase.JOB, Phase.GATHER, Phase.TICKET);
        });
    }

    @Test
    void aTimelineKeepsTheLatestSlicesAndCountsTheRest() {
        int servers = 1 << 17;
        History history = new History(servers);
        IntStream.range(0, 5).forEach(chunk -> history.add(new Slice(JOB, Phase.READ, 0, chunk, 1, 2, 3)));

        Timeline timeline = history.toTimeline(new Identity(1, servers, "dpu", "run"), 10);

        assertThat(timeline.slices()).extracting(Slice::chunk).containsExactly(3L, 4L);
        assertThat(timeline.omitted()).isEqualTo(13);
        assertThat(Timeline.decode(ByteBuffer.wrap(timeline.encode()))).isEqualTo(timeline);
    }

    @Test
    void spansAreOffUnlessTheVariablesAskForOtlp() {
        String endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT";

        assertThat(List.of(Map.of(endpoint, "x"), Map.of("OTEL_TRACES_EXPORTER", "console, otlp")))
                .allMatch(Telemetry::asksForSpans);
        assertThat(List.of(
                        Map.of("OTEL_SERVICE_NAME", "x"),
                        Map.of(endpoint, ""),
                        Map.of(endpoint, "x", "OTEL_TRACES_EXPORTER", "none"),
                        Map.of(endpoint, "x", "OTEL_SDK_DISABLED", "TRUE")))
                .noneMatch(Telemetry::asksForSpans);
    }
}
