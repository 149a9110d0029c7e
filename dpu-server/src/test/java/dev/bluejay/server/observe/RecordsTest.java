package dev.bluejay.server.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.observe.proto.Interval;
import dev.bluejay.server.observe.proto.Phase;
import dev.bluejay.server.observe.proto.Timeline;
import dev.bluejay.server.observe.trace.Spans;
import dev.bluejay.server.observe.trace.TraceBuffer;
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
        JobObserver job = new JobTracker(new AtomicLong()::incrementAndGet, jobs, null).track(JOB, 2);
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
    void aTimelineKeepsTheLatestIntervalsAndCountsTheRest() {
        int servers = 1 << 17;
        TraceBuffer buffer = new TraceBuffer(new ServerIdentity(1, servers, "dpu", "run"));
        IntStream.range(0, 5)
                .forEach(chunk ->
                        buffer.onInterval(Interval.newBuilder().setChunk(chunk).build()));

        Timeline timeline = buffer.toTimeline(10);

        assertThat(timeline.getIntervalsList()).extracting(Interval::getChunk).containsExactly(3L, 4L);
        assertThat(timeline.getOmitted()).isEqualTo(13);
    }

    @Test
    void spansAreOffUnlessTheVariablesAskForOtlp() {
        String endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT";

        assertThat(List.of(Map.of(endpoint, "x"), Map.of("OTEL_TRACES_EXPORTER", "console, otlp")))
                .allMatch(Spans::areAskedFor);
        assertThat(List.of(
                        Map.of("OTEL_SERVICE_NAME", "x"),
                        Map.of(endpoint, ""),
                        Map.of(endpoint, "x", "OTEL_TRACES_EXPORTER", "none"),
                        Map.of(endpoint, "x", "OTEL_SDK_DISABLED", "TRUE")))
                .noneMatch(Spans::areAskedFor);
    }
}
