package dev.bluejay.client;

import org.jspecify.annotations.Nullable;

/**
 * A collective call that is registered and described once, and may then be started any number of times. It is active
 * from a {@link #start} until {@link #test} or {@link #waitFor} has given the outcome. While it is not, the program may
 * use the buffers, and those two give the last outcome at once: success, if there is none.
 *
 * <p>All ranks must start a request equally often, but each may start its requests in any order. A request lives until
 * it is closed, even if its {@link Bluejay} is closed first.
 */
public final class PersistentRequest implements OffloadRequest, AutoCloseable {
    private final Client client;
    private final Group group;
    private final CheckedCall call;
    private volatile @Nullable PendingCall latest;
    private boolean closed;

    PersistentRequest(Client client, Group group, CheckedCall call) {
        this.client = client;
        this.group = group;
        this.call = call;
    }

    /**
     * Starts the call on what the buffers now hold. It never waits for another rank.
     *
     * @throws BluejayException if the call's arguments are bad; the other ranks' start then fails with the same cause
     * @throws IllegalStateException if the request is active or closed
     */
    public void start() {
        client.locked(() -> {
            if (closed) {
                throw new IllegalStateException("this request has been closed");
            }
            PendingCall before = latest;
            if (before != null && !before.wasSeenToEnd()) {
                throw new IllegalStateException("this request is still active; wait for it first");
            }
            // A start that throws leaves no outcome.
            latest = null;
            latest = group.start(call, call::onUsed);
        });
    }

    @Override
    public boolean test() {
        PendingCall pending = latest;
        return pending == null || pending.test();
    }

    @Override
    public void waitFor() {
        PendingCall pending = latest;
        if (pending != null) {
            pending.waitFor();
        }
    }

    /**
     * Waits for the end of a start that is active, and frees the request and its hold on the buffers. It is not
     * collective, and closing twice is harmless. A start that failed still says so when it is tested.
     */
    @Override
    public void close() {
        client.locked(() -> closed = true);
        group.close(call::release);
    }
}
