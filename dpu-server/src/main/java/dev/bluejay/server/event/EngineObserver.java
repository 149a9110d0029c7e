package dev.bluejay.server.event;

import dev.bluejay.server.cluster.ControlMessage.JobId;

/** Hears what an engine does. It is called on the engine's thread, and must not wait for anything. */
public interface EngineObserver {
    /** The first local member has posted to a job of this many ranks. */
    JobObserver onPosted(JobId job, int ranks);

    void onEvent(ServerEvent event);
}
