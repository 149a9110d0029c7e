package dev.bluejay.server.event;

import dev.bluejay.server.cluster.ControlMessage.JobId;

/** Hears what an engine does. It is called on the engine's thread. */
public interface EngineObserver {
    /** The first local member has posted to a job of this many ranks. Observing it must not block or do I/O. */
    JobObserver onPosted(JobId job, int ranks);

    /** Events are as rare as warnings, and may be printed like them. */
    void onEvent(ServerEvent event);
}
