package dev.bluejay.client;

import org.jspecify.annotations.Nullable;

/** A posted call. It holds its buffers until it ends. */
final class PendingCall implements OffloadRequest, Session.Listener {
    private final Group group;
    private final Registrations send;
    private final Registrations receive;
    private @Nullable String failure;
    private @Nullable String reasonToStage;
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

    /** The reason is in words that follow a number of calls. */
    void stage(String reason) {
        reasonToStage = reason;
    }

    @Override
    public void onRerouted(String cause) {
        stage("since " + cause);
    }

    /** The caller holds the client's lock. */
    @Override
    public void end(@Nullable String cause) {
        releaseBuffers();
        failure = cause;
        group.onEnded(cause == null, reasonToStage);
        ended = true;
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw new BluejayException(failure);
        }
    }
}
