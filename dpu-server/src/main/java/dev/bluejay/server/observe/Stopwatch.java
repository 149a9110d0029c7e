package dev.bluejay.server.observe;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.event.Observer;
import dev.bluejay.server.route.Staging;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All that timing costs the engine's thread: it reads the clock, and hands over records. */
final class Stopwatch implements Observer {
    private final LongSupplier clock;
    private final Ring<JobRecord> jobs;
    private final @Nullable Ring<Slice> slices;
    private final long[] chunkBySlot = new long[Staging.SLOTS];
    private final long[] sinceNsBySlot = new long[Staging.SLOTS];

    /** Without a ring for slices, chunks only add to their job's record. */
    Stopwatch(LongSupplier clock, Ring<JobRecord> jobs, @Nullable Ring<Slice> slices) {
        this.clock = clock;
        this.jobs = jobs;
        this.slices = slices;
    }

    @Override
    public JobObserver onPosted(JobId job, int ranks) {
        return new Timing(new JobRecord(job, ranks));
    }

    private final class Timing implements JobObserver {
        private JobRecord job;

        Timing(JobRecord job) {
            this.job = job;
            long nowNs = clock.getAsLong();
            job.start(Phase.JOB, nowNs);
            job.start(Phase.GATHER, nowNs);
        }

        @Override
        public void onReady() {
            pass(Phase.GATHER, Phase.TICKET);
        }

        @Override
        public void onTicket(long largestBlockBytes) {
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
        public void onExchanging(int slot, long readBytes) {
            job.readBytes += readBytes;
            job.start(Phase.EXCHANGE, endSlice(Phase.READ, slot, readBytes));
        }

        @Override
        public void onWriting(int slot) {
            job.start(Phase.WRITE, endSlice(Phase.EXCHANGE, slot, 0));
        }

        @Override
        public void onWritten(int slot, long writtenBytes) {
            job.writtenBytes += writtenBytes;
            endSlice(Phase.WRITE, slot, writtenBytes);
        }

        @Override
        public void onEnded(@Nullable Fault fault) {
            job.fault = fault;
            job.end(Phase.JOB, clock.getAsLong());
            jobs.offer(job);
            if (fault != null) {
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
        private long endSlice(Phase phase, int slot, long bytes) {
            long nowNs = clock.getAsLong();
            job.end(phase, nowNs);
            if (slices != null) {
                slices.offer(new Slice(job.id, phase, slot, chunkBySlot[slot], sinceNsBySlot[slot], nowNs, bytes));
            }
            sinceNsBySlot[slot] = nowNs;
            return nowNs;
        }
    }
}
