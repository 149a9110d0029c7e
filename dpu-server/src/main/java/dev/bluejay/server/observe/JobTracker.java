package dev.bluejay.server.observe;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.Interval;
import dev.bluejay.server.observe.proto.Phase;
import dev.bluejay.server.route.Staging;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All that observing jobs costs the engine's thread: it counts them, and if asked reads the clock and queues records. */
public final class JobTracker {
    private final LongSupplier clock;
    private final @Nullable Ring<JobRecord> jobs;
    private final @Nullable Ring<Interval> intervals;
    private final long[] chunkBySlot = new long[Staging.SLOTS];
    private final long[] sinceNsBySlot = new long[Staging.SLOTS];

    private long gathering;
    private long ready;
    private long running;
    private long done;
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
        return new Tracking(new JobRecord(job, ranks));
    }

    public Counts counts() {
        return Counts.newBuilder()
                .setGathering(gathering)
                .setReady(ready)
                .setRunning(running)
                .setDone(done)
                .setFailed(failed)
                .setReadBytes(readBytes)
                .setWrittenBytes(writtenBytes)
                .build();
    }

    public long completedJobs() {
        return done;
    }

    private final class Tracking implements JobObserver {
        private JobRecord job;

        Tracking(JobRecord job) {
            this.job = job;
            gathering++;
            long nowNs = clock.getAsLong();
            job.start(Phase.JOB, nowNs);
            job.start(Phase.GATHER, nowNs);
        }

        @Override
        public void onReady() {
            gathering--;
            ready++;
            pass(Phase.GATHER, Phase.TICKET);
        }

        @Override
        public void onTicket(long largestBlockBytes) {
            ready--;
            running++;
            job.blockBytes = largestBlockBytes;
            pass(Phase.TICKET, Phase.QUEUE);
        }

        @Override
        public void onReading(int slot, long chunk) {
            long nowNs = clock.getAsLong();
            if (chunk == 0) {
                job.end(Phase.QUEUE, nowNs);
            }
            job.start(Phase.READ, nowNs);
            job.chunks++;
            chunkBySlot[slot] = chunk;
            sinceNsBySlot[slot] = nowNs;
        }

        @Override
        public void onExchanging(int slot, long bytes) {
            readBytes += bytes;
            job.readBytes += bytes;
            job.start(Phase.EXCHANGE, endInterval(Phase.READ, slot, bytes));
        }

        @Override
        public void onWriting(int slot) {
            job.start(Phase.WRITE, endInterval(Phase.EXCHANGE, slot, 0));
        }

        @Override
        public void onWritten(int slot, long bytes) {
            writtenBytes += bytes;
            job.writtenBytes += bytes;
            endInterval(Phase.WRITE, slot, bytes);
        }

        @Override
        public void onEnded(@Nullable Fault fault) {
            if (job.hasPassed(Phase.TICKET)) {
                running--;
            } else if (job.hasPassed(Phase.GATHER)) {
                ready--;
            } else {
                gathering--;
            }
            job.fault = fault;
            job.end(Phase.JOB, clock.getAsLong());
            if (jobs != null) {
                jobs.offer(job);
            }
            if (fault == null) {
                done++;
            } else {
                failed++;
                // Its remaining turns must not touch the record, which is another thread's now.
                job = new JobRecord(job.id, job.ranks);
            }
        }

        private void pass(Phase from, Phase to) {
            long nowNs = clock.getAsLong();
            job.end(from, nowNs);
            job.start(to, nowNs);
        }

        /** Returns the time. */
        private long endInterval(Phase phase, int slot, long bytes) {
            long nowNs = clock.getAsLong();
            job.end(phase, nowNs);
            if (intervals != null) {
                intervals.offer(job.interval(phase, sinceNsBySlot[slot], nowNs, bytes)
                        .setSlot(slot)
                        .setChunk(chunkBySlot[slot])
                        .build());
            }
            sinceNsBySlot[slot] = nowNs;
            return nowNs;
        }
    }
}
