package dev.bluejay.server.observe.trace;

import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.ServerIdentity;
import dev.bluejay.server.observe.Sink;
import dev.bluejay.server.observe.proto.Interval;
import dev.bluejay.server.observe.proto.Phase;
import dev.bluejay.server.observe.proto.Timeline;
import java.util.ArrayDeque;
import java.util.List;

/** A server's latest intervals, for the trace. */
public final class TraceBuffer implements Sink {
    /** Perfetto opens this many in seconds, and they make about 40 MB. */
    private static final int INTERVALS_PER_RUN = 1 << 18;

    private static final int INTERVALS_PER_SERVER = 1 << 16;

    /** The whole job comes last, so that it is forgotten after its parts. */
    private static final List<Phase> JOB_PHASES = List.of(Phase.GATHER, Phase.TICKET, Phase.QUEUE, Phase.JOB);

    private final ServerIdentity self;
    private final ArrayDeque<Interval> intervals = new ArrayDeque<>();
    private final int capacity;
    private long forgotten;

    public TraceBuffer(ServerIdentity self) {
        this.self = self;
        capacity = Math.clamp(INTERVALS_PER_RUN / self.servers(), 1, INTERVALS_PER_SERVER);
    }

    @Override
    public void onJob(JobRecord job) {
        for (Phase phase : JOB_PHASES) {
            if (job.hasPassed(phase)) {
                onInterval(job.interval(phase, job.startNs(phase), job.endNs(phase), job.blockBytes)
                        .setDirect(job.direct)
                        .setCollective(JobRecord.collective(job.kind))
                        .build());
            }
        }
    }

    @Override
    public synchronized void onInterval(Interval interval) {
        if (intervals.size() == capacity) {
            intervals.remove();
            forgotten++;
        }
        intervals.add(interval);
    }

    public synchronized Timeline toTimeline(long dropped) {
        return Timeline.newBuilder()
                .setServer(self.server())
                .setMachine(self.machine())
                .setOmitted(forgotten + dropped)
                .addAllIntervals(intervals)
                .build();
    }
}
