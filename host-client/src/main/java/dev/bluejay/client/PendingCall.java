package dev.bluejay.client;

import org.jspecify.annotations.Nullable;

/** A posted call. It holds its buffers until it ends. */
final class PendingCall implements OffloadRequest {
    private final Group group;
    private final Registrations send;
    private final Registrations receive;
    private @Nullable String failure;
    private boolean released;
    private volatile boolean ended;

    PendingCall(Group group, Registrations send, Registrations receive) {
        this.group = group;
        this.send = send;
        this.receive = receive;
    }

    @Override
    public boolean test() {
        if (!ended) {
            group.advance();
        }
        boolean over = ended;
        if (over) {
            throwIfFailed();
        }
        return over;
    }

    @Override
    public void waitFor() {
        group.advanceUntil(() -> ended);
        throwIfFailed();
    }

    Registrations send() {
        return send;
    }

    Registrations receive() {
        return receive;
    }

    /** Releasing twice is harmless. */
    void releaseBuffers() {
        if (!released) {
            released = true;
            send.release();
            receive.release();
        }
    }

    /** Ends the call, with the cause of its failure if it failed. The caller holds the client's lock. */
    void end(@Nullable String cause) {
        releaseBuffers();
        failure = cause;
        group.onEnded(cause == null);
        ended = true;
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw new BluejayException(failure);
        }
    }
}
