package dev.bluejay.server.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.Interval;
import dev.bluejay.server.observe.proto.Phase;
import dev.bluejay.server.observe.proto.Timeline;
import dev.bluejay.server.observe.trace.TraceBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
        job.onTicket(64, false);
        job.onEnded(Fault.badRequest("no"));
        job.onReading(0, 0);
        job.onRead(0, 64);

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
    void countsJobsInEachStateWithoutRecordingThem() {
        JobTracker tracker = new JobTracker();
        List<JobObserver> jobs =
                Stream.generate(() -> tracker.track(JOB, 2)).limit(9).toList();
        jobs.forEach(job -> job.onNamed(Operation.Kind.BROADCAST));
        jobs.subList(2, 9).forEach(JobObserver::onReady);
        jobs.subList(5, 9).forEach(job -> job.onTicket(64, false));
        Stream.of(0, 2, 5).forEach(job -> jobs.get(job).onEnded(Fault.badRequest("no")));
        jobs.get(6).onEnded(null);

        assertThat(tracker.counts())
                .extracting(
                        Counts::getGathering, Counts::getReady, Counts::getRunning, Counts::getDone, Counts::getFailed)
                .containsExactly(1L, 2L, 2L, 1L, 3L);
        assertThat(JobRecord.doneByCollective(tracker.counts())).hasToString("{alltoall=0, broadcast=1, allgather=0}");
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
}
