package dev.bluejay.cli.shell;

import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Closes what a run has started, in reverse order, when the run ends or a signal ends the launcher. */
public final class Cleanup implements AutoCloseable {
    private final ArrayDeque<AutoCloseable> started = new ArrayDeque<>();
    private final Thread hook = new Thread(this::closeAll, "cleanup");
    private volatile boolean closed;

    public Cleanup() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Starts something in one step with recording it, so that no signal comes between. */
    public synchronized <T extends AutoCloseable> T start(Supplier<T> starter) {
        if (closed) {
            throw new LaunchException("interrupted");
        }
        T resource = starter.get();
        started.push(resource);
        return resource;
    }

    /** From then on, what fails is only an effect of the clean-up. */
    public boolean hasBegun() {
        return closed;
    }

    @Override
    public void close() {
        closeAll();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException _) {
            // The JVM is exiting with the signal's status. Whatever failed meanwhile was only an effect of that.
            while (true) {
                LockSupport.park();
            }
        }
    }

    private synchronized void closeAll() {
        closed = true;
        while (!started.isEmpty()) {
            try {
                started.pop().close();
            } catch (Exception e) {
                System.err.println("bluejay: " + e.getMessage());
            }
        }
    }
}
