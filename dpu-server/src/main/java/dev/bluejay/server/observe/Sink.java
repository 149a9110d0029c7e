package dev.bluejay.server.observe;

import dev.bluejay.server.observe.proto.Interval;

/** Takes the records of jobs that have ended, never on the engine's thread and never on two threads at once. */
public interface Sink extends AutoCloseable {
    void onJob(JobRecord job);

    /** Only if intervals are recorded. */
    default void onInterval(Interval interval) {}

    @Override
    default void close() {}
}
