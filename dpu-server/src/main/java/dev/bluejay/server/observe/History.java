package dev.bluejay.server.observe;

import java.util.ArrayDeque;
import java.util.List;

/** A server's latest slices, for the trace. */
final class History implements Sink {
    /** Perfetto opens this many in seconds, and they make about 40 MB. */
    private static final int SLICES_PER_RUN = 1 << 18;

    private static final int SLICES_PER_SERVER = 1 << 16;

    /** The whole job comes last, so that it is forgotten after its parts. */
    private static final List<Phase> JOB_PHASES = List.of(Phase.GATHER, Phase.TICKET, Phase.QUEUE, Phase.JOB);

    private final ArrayDeque<Slice> slices = new ArrayDeque<>();
    private final int capacity;
    private long forgotten;

    History(int servers) {
        capacity = Math.clamp(SLICES_PER_RUN / servers, 1, SLICES_PER_SERVER);
    }

    @Override
    public void onJob(JobRecord job) {
        for (Phase phase : JOB_PHASES) {
            if (job.hasPassed(phase)) {
                add(new Slice(job.id, phase, Slice.NO_SLOT, 0, job.startNs(phase), job.endNs(phase), job.blockBytes));
            }
        }
    }

    synchronized void add(Slice slice) {
        if (slices.size() == capacity) {
            slices.remove();
            forgotten++;
        }
        slices.add(slice);
    }

    synchronized Timeline toTimeline(Identity self, long dropped) {
        return new Timeline(self.server(), self.machine(), 0, 0, forgotten + dropped, List.copyOf(slices));
    }
}
