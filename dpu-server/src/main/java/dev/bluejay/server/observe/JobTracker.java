package dev.bluejay.server.observe;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.Interval;
import dev.bluejay.server.observe.proto.Phase;
import dev.bluejay.server.route.Staging;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All that observing jobs costs the engine's thread: it counts them, and if asked reads the clock and queues records. */
public final class JobTracker {
    private final LongSupplier clock;
    private final @Nullable Ring<JobRecord> jobs;
    private final @Nullable Ring<Interval> intervals;
    private final long[] chunkBySlot = new long[Staging.MOST_SLOTS];
    private final long[] sinceNsBySlot = new long[Staging.MOST_SLOTS];
    private final Map<Operation.Kind, Long> doneByKind = new EnumMap<>(Operation.Kind.class);

    /** Stands in for every record that nobody will read. */
    private final JobRecord unread = new JobRecord(new JobId(0, 0), 0);

    private long gathering;
    private long ready;
    private long running;
    private long done;
    private long doneDirect;
    private long failed;
    private long readBytes;
    private long writtenBytes;

    /** One that only counts. */
    public JobTracker() {
        this(() -> 0, null, null);
    }

    /** Without a ring for intervals, chunks only add to their job's record. */
    JobTracker(LongSupplier clock, @Nullable Ring<JobRecord> jobs, @Nullable Ring<Interval> intervals) {
        this.clock = clock;
        this.jobs = jobs;
        this.intervals = intervals;
    }

    public JobObserver track(JobId job, int ranks) {
        return new Tracking(jobs == null ? unread : new JobRecord(job, ranks));
    }

    public Counts counts() {
        Counts.Builder counts = Counts.newBuilder();
        for (Operation.Kind kind : Operation.Kind.values()) {
            counts.putDoneByCollective(JobRecord.collective(kind), doneByKind.getOrDefault(kind, 0L));
        }
        return counts.setGathering(gathering)
                .setReady(ready)
                .setRunning(running)
                .setDone(done)
                .setDoneDirect(doneDirect)
                .setFailed(failed)
                .setReadBytes(readBytes)
                .setWrittenBytes(writtenBytes)
                .build();
    }

    public long completed() {
        return done;
    }

    private final class Tracking implements JobObserver {
        private JobRecord job;
        private Phase phase = Phase.GATHER;
        private Operation.@Nullable Kind kind;
        private boolean direct;

        Tracking(JobRecord job) {
            this.job = job;
            gathering++;
            long nowNs = clock.getAsLong();
            job.start(Phase.JOB, nowNs);
            job.start(Phase.GATHER, nowNs);
        }

        @Override
        public void onNamed(Operation.Kind named) {
            job.kind = kind = named;
        }

        @Override
        public void onReady() {
            gathering--;
            ready++;
            enter(Phase.TICKET);
        }

        @Override
        public void onTicket(long largestBlockBytes, boolean isDirect) {
            ready--;
            running++;
            job.blockBytes = largestBlockBytes;
            job.direct = direct = isDirect;
            enter(Phase.QUEUE);
        }

        @Override
        public void onReading(int slot, long chunk) {
            long nowNs = clock.getAsLong();
            if (phase == Phase.QUEUE && !direct && !job.hasPassed(Phase.QUEUE)) {
                job.end(Phase.QUEUE, nowNs);
            }
            job.chunks++;
            chunkBySlot[slot] = chunk;
            sinceNsBySlot[slot] = nowNs;
        }

        @Override
        public void onRead(int slot, long bytes) {
            readBytes += bytes;
            job.readBytes += bytes;
            endInterval(Phase.READ, slot, bytes);
        }

        @Override
        public void onExchanged(int slot) {
            endInterval(Phase.EXCHANGE, slot, 0);
        }

        @Override
        public void onWritten(int slot, long bytes) {
            writtenBytes += bytes;
            job.writtenBytes += bytes;
            endInterval(Phase.WRITE, slot, bytes);
        }

        @Override
        public void onEnded(@Nullable Fault fault) {
            switch (phase) {
                case GATHER -> gathering--;
                case TICKET -> ready--;
                default -> running--;
            }
            job.fault = fault;
            job.end(Phase.JOB, clock.getAsLong());
            if (jobs != null) {
                jobs.offer(job);
            }
            if (fault == null) {
                done++;
                doneDirect += direct ? 1 : 0;
                doneByKind.merge(requireNonNull(kind), 1L, Long::sum);
            } else {
                failed++;
                // Its remaining turns must not touch the record, which is another thread's now.
                job = new JobRecord(job.id, job.ranks);
            }
        }

        private void enter(Phase next) {
            long nowNs = clock.getAsLong();
            job.end(phase, nowNs);
            job.start(next, nowNs);
            phase = next;
        }

        private void endInterval(Phase ended, int slot, long bytes) {
            long nowNs = clock.getAsLong();
            job.start(ended, sinceNsBySlot[slot]);
            job.end(ended, nowNs);
            if (intervals != null) {
                intervals.offer(job.interval(ended, sinceNsBySlot[slot], nowNs, bytes)
                        .setSlot(slot)
                        .setChunk(chunkBySlot[slot])
                        .build());
            }
            sinceNsBySlot[slot] = nowNs;
        }
    }
}
