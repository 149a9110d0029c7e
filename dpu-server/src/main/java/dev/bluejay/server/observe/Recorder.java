package dev.bluejay.server.observe;

import dev.bluejay.server.event.Observer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Moves records from the engine's thread to the sinks. It wakes rarely, since it may share the engine's core. */
final class Recorder implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofMillis(500);

    /** Enough for a record every 8 µs. */
    private static final int CAPACITY = 1 << 16;

    private final Ring<JobRecord> jobs = new Ring<>(CAPACITY);
    private final Ring<Slice> slices = new Ring<>(CAPACITY);
    private final List<Sink> sinks = new ArrayList<>();
    private final @Nullable History history;
    private final Observer observer;
    private volatile boolean closed;

    Recorder(LongSupplier clock, @Nullable History history) {
        this.history = history;
        observer = new Stopwatch(clock, jobs, history == null ? null : slices);
        if (history != null) {
            sinks.add(history);
        }
        Thread.ofPlatform().daemon().name("recorder").start(this::drainUntilClosed);
    }

    Observer observer() {
        return observer;
    }

    synchronized void add(Sink sink) {
        sinks.add(sink);
    }

    synchronized void drain() {
        if (history != null) {
            slices.drain(history::add);
        }
        jobs.drain(job -> sinks.forEach(sink -> sink.onJob(job)));
    }

    /** How many records found no room. */
    long dropped() {
        return jobs.dropped() + slices.dropped();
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
