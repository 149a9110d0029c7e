package dev.bluejay.server.observe;

/** Takes the records of jobs that have ended, never on the engine's thread and never on two threads at once. */
interface Sink extends AutoCloseable {
    void onJob(JobRecord job);

    @Override
    default void close() {}
}
