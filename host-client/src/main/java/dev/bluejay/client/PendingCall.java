package dev.bluejay.client;

import org.jspecify.annotations.Nullable;

/** A posted call. It holds its buffers until it ends. */
final class PendingCall implements OffloadRequest {
    private final Group group;
    private final Lease sendLease;
    private final Lease receiveLease;
    private @Nullable String failure;
    private int notices;
    private volatile boolean ended;

    PendingCall(Group group, Lease sendLease, Lease receiveLease) {
        this.group = group;
        this.sendLease = sendLease;
        this.receiveLease = receiveLease;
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

    Lease sendLease() {
        return sendLease;
    }

    Lease receiveLease() {
        return receiveLease;
    }

    /** Counts one lane's notice of the outcome, and returns how many there have been. */
    int countNotice() {
        return ++notices;
    }

    /** Ends the call, with the cause of its failure if it failed. The caller holds the client's lock. */
    void end(@Nullable String cause) {
        sendLease.release();
        receiveLease.release();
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
