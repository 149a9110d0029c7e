package dev.bluejay.client;

import dev.bluejay.protocol.Operation;
import org.jspecify.annotations.Nullable;

/** A posted call, or one start of a persistent request. */
final class PendingCall implements OffloadRequest, Session.Listener {
    private final Group group;
    private final Operation operation;
    private final Runnable onEnd;
    private @Nullable String failure;
    private @Nullable String reasonToStage;
    private volatile boolean ended;
    private volatile boolean seenToEnd;

    PendingCall(Group group, Operation operation, Runnable onEnd) {
        this.group = group;
        this.operation = operation;
        this.onEnd = onEnd;
    }

    @Override
    public boolean test() {
        if (!ended) {
            group.advance();
        }
        boolean over = ended;
        if (over) {
            giveOutcome();
        }
        return over;
    }

    @Override
    public void waitFor() {
        group.advanceUntil(() -> ended);
        giveOutcome();
    }

    /** Whether {@link #test} or {@link #waitFor} has given the outcome. */
    boolean wasSeenToEnd() {
        return seenToEnd;
    }

    /** The reason is in words that follow a number of calls. */
    void stage(@Nullable String reason) {
        reasonToStage = reason;
    }

    @Override
    public void onRerouted(String cause) {
        stage("since " + cause);
    }

    /** The caller holds the client's lock. */
    @Override
    public void end(@Nullable String cause) {
        onEnd.run();
        failure = cause;
        group.onEnded(operation, cause == null, reasonToStage);
        ended = true;
    }

    private void giveOutcome() {
        seenToEnd = true;
        if (failure != null) {
            throw new BluejayException(failure);
        }
    }
}
