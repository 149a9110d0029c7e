package dev.bluejay.server;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the process if the engine's thread stays in one call. Only making a team and ending MPI can block, and only if
 * another server is lost just then, when that thread cannot notice.
 */
final class Watchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

    /** Counting looks, not time, forgives a pause of the whole process. */
    private static final int LOOKS_PER_TIMEOUT = 8;

    private final AtomicLong polls = new AtomicLong();
    private volatile boolean closed;

    Watchdog(int server, Duration timeout) {
        Thread.ofPlatform().daemon().name("watchdog").start(() -> check(server, timeout));
    }

    /** For the engine's thread alone. */
    void onPolled() {
        polls.setOpaque(polls.getPlain() + 1);
    }

    @Override
    public void close() {
        closed = true;
    }

    private void check(int server, Duration timeout) {
        long seen = -1;
        // The look that saw the last poll may have come a whole period after it.
        for (int idleLooks = 0; idleLooks < LOOKS_PER_TIMEOUT - 1; ) {
            LockSupport.parkNanos(timeout.toNanos() / LOOKS_PER_TIMEOUT);
            if (closed) {
                return;
            }
            idleLooks = polls.get() == seen ? idleLooks + 1 : 0;
            seen = polls.get();
        }
        LOG.error(
                "server {} gives up: MPI has kept it waiting for the other servers for {} s",
                server,
                timeout.toSeconds());
        Runtime.getRuntime().halt(1);
    }
}
