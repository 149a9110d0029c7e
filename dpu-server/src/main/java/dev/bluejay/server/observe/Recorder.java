package dev.bluejay.server.observe;

import dev.bluejay.server.observe.proto.Interval;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Moves records from the engine's thread to the sinks. It wakes rarely, since it may share the engine's core. */
public final class Recorder implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofMillis(500);

    /** Enough for a record every 8 µs. */
    private static final int CAPACITY = 1 << 16;

    private final Ring<JobRecord> jobs = new Ring<>(CAPACITY);
    private final Ring<Interval> intervals = new Ring<>(CAPACITY);
    private final List<Sink> sinks = new ArrayList<>();
    private volatile boolean closed;

    public Recorder() {
        Thread.ofPlatform().daemon().name("recorder").start(this::drainUntilClosed);
    }

    public JobTracker newTracker(LongSupplier clock, boolean withIntervals) {
        return new JobTracker(clock, jobs, withIntervals ? intervals : null);
    }

    public synchronized void add(Sink sink) {
        sinks.add(sink);
    }

    public synchronized void drain() {
        intervals.drain(interval -> sinks.forEach(sink -> sink.onInterval(interval)));
        jobs.drain(job -> sinks.forEach(sink -> sink.onJob(job)));
    }

    /** How many records found no room. */
    public long dropped() {
        return jobs.dropped() + intervals.dropped();
    }

    @Override
    public synchronized void close() {
        closed = true;
        drain();
        sinks.forEach(Sink::close);
    }

    private void drainUntilClosed() {
        while (!closed) {
            LockSupport.parkNanos(PERIOD.toNanos());
            drain();
        }
    }
}
