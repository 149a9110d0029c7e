package dev.bluejay.server.route;

import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.event.Observer;
import dev.bluejay.server.observe.status.Snapshot;

/** Counts a server's jobs by state, and the bytes that they move. */
public final class Ledger {
    private final Observer observer;
    private final long[] jobsByState = new long[Job.State.values().length];
    private long readBytes;
    private long writtenBytes;

    public Ledger(Observer observer) {
        this.observer = observer;
    }

    public Snapshot.Counts counts() {
        return new Snapshot.Counts(
                add(Job.State.GATHERING, 0),
                add(Job.State.READY, 0),
                add(Job.State.RUNNING, 0),
                add(Job.State.DONE, 0),
                add(Job.State.FAILED, 0),
                readBytes,
                writtenBytes);
    }

    public JobObserver open(JobId job, int ranks) {
        add(Job.State.GATHERING, 1);
        return observer.onPosted(job, ranks);
    }

    public void onMoved(Job.State from, Job.State to) {
        add(from, -1);
        add(to, 1);
    }

    public void onRead(long bytes) {
        readBytes += bytes;
    }

    public void onWritten(long bytes) {
        writtenBytes += bytes;
    }

    @SuppressWarnings("EnumOrdinal") // A map would box its counts.
    private long add(Job.State state, int jobs) {
        jobsByState[state.ordinal()] += jobs;
        return jobsByState[state.ordinal()];
    }
}
