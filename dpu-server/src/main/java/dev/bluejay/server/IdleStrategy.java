package dev.bluejay.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.bluejay.transport.Transport;

/**
 * Decides what the engine's thread does after a poll that found nothing: spin, yielding to whoever shares its core, or
 * sleep on the transport.
 *
 * <p>A host wakes a sleeping server at once, but MPI has no way to. So naps are bounded, and grow with the quiet that
 * came before: another server's message is never late by more than a fraction of it.
 */
final class IdleStrategy {
    /** Long enough to stay awake between the calls of a busy program, whose posts then need not wake anyone. */
    private static final long IDLE_SPIN_NS = MILLISECONDS.toNanos(20);

    private static final long IDLE_NAP_NS = MILLISECONDS.toNanos(50);

    /** A verdict that takes longer than this waits for a slow rank, and may do so for hours. */
    private static final long VERDICT_SPIN_NS = MILLISECONDS.toNanos(50);

    private static final long VERDICT_NAP_NS = MILLISECONDS.toNanos(1);
    private static final int QUIET_PER_NAP = 16;

    private final Transport transport;

    IdleStrategy(Transport transport) {
        this.transport = transport;
    }

    /** The quiet is the time since the engine was last busy. */
    void idle(Engine.Load load, long quietNs) {
        switch (load) {
            case RUNNING -> Thread.yield();
            case AWAITING_SERVERS -> spinOrNap(quietNs, VERDICT_SPIN_NS, VERDICT_NAP_NS);
            case VOTING -> spinOrNap(quietNs, IDLE_SPIN_NS, VERDICT_NAP_NS);
            case IDLE -> spinOrNap(quietNs, IDLE_SPIN_NS, IDLE_NAP_NS);
        }
    }

    private void spinOrNap(long quietNs, long spinNs, long longestNapNs) {
        if (quietNs < spinNs) {
            Thread.yield();
        } else {
            transport.await(Math.min(quietNs / QUIET_PER_NAP, longestNapNs));
        }
    }
}
