package dev.bluejay.server.event;

import dev.bluejay.server.cluster.ControlMessage.JobId;

/** The seam through which jobs are timed. It is called on the engine's thread, and must not block or do I/O. */
public interface Observer {
    Observer NONE = (_, _) -> JobObserver.NONE;

    /** The first local member has posted to a job of this many ranks. */
    JobObserver onPosted(JobId job, int ranks);
}
