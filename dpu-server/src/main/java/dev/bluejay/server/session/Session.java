package dev.bluejay.server.session;

import dev.bluejay.protocol.ControlMessage.Departure;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One host rank's connection, from its greeting to its end. A subclass speaks the wire format. */
public abstract class Session implements LaneListener {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private static final long GREETING_TIMEOUT_S = 30;

    /** How long a host has to close its end first, since closing ours may drop what was sent last. */
    private static final long LINGER_TIMEOUT_S = 2;

    private enum State {
        GREETING,
        OPEN,
        LINGERING,
        CLOSED
    }

    final Outbox outbox;
    final SessionHandler handler;

    private State state = State.GREETING;
    private State timedState = State.CLOSED;
    private long enteredNs;
    private int rank = -1;
    private int ranks;

    Session(Lane lane, SessionHandler handler) {
        this.outbox = new Outbox(lane);
        this.handler = handler;
    }

    /** Acts on a message from the host. */
    abstract void receive(byte[] message) throws ProtocolException;

    abstract void sendFailure(int cookie, Fault fault);

    abstract void sendRefusal(String cause);

    public final int rank() {
        return rank;
    }

    /** Starts a batch of transfers, or fails it at once if the session has ended. */
    public final void post(Batch batch) {
        if (batch.isPosted()) {
            return;
        }
        if (isOpen()) {
            outbox.post(batch);
        } else {
            batch.failed = true;
        }
    }

    /** Tells the host that a request's data is in place. */
    public final void succeed(int cookie) {
        if (isOpen()) {
            outbox.postImmediate(cookie);
        }
    }

    public final void fail(int cookie, Fault fault) {
        if (isOpen()) {
            sendFailure(cookie, fault);
        }
    }

    @Override
    public final void onMessage(byte[] message) {
        if (state == State.LINGERING) {
            return;
        }
        try {
            receive(message);
        } catch (ProtocolException e) {
            refuse(e.getMessage());
        }
    }

    @Override
    public final void onImmediate(int immediate) {
        refuse("a host may not send immediate data");
    }

    @Override
    public final void onCompleted() {
        outbox.onCompleted();
    }

    @Override
    public final void onLost(String cause) {
        if (isOpen()) {
            LOG.warn("rank {} was lost: {}", rank, cause);
        }
        close("was lost: " + cause);
    }

    final boolean isOpen() {
        return state == State.OPEN;
    }

    final boolean isClosed() {
        return state == State.CLOSED;
    }

    final void admit(int admittedRank, int runRanks) {
        rank = admittedRank;
        ranks = runRanks;
        state = State.OPEN;
        LOG.debug("rank {} has joined", rank);
    }

    final int poll(long nowNs) {
        if (timedState != state) {
            timedState = state;
            enteredNs = nowNs;
        }
        long elapsedS = TimeUnit.NANOSECONDS.toSeconds(nowNs - enteredNs);
        if (state == State.GREETING && elapsedS >= GREETING_TIMEOUT_S) {
            refuse("no greeting came in " + GREETING_TIMEOUT_S + " s");
        } else if (state == State.LINGERING && elapsedS >= LINGER_TIMEOUT_S) {
            close("did not disconnect");
        }
        return outbox.flush();
    }

    /** Ends the session and tells the host why. */
    final void refuse(String cause) {
        if (state == State.GREETING || state == State.OPEN) {
            LOG.warn("refused {}: {}", isOpen() ? "rank " + rank : "a connection", cause);
            sendRefusal(cause);
            linger("was refused: " + cause);
        }
    }

    /** Ends the session, but leaves the lane for the host to close. */
    final void linger(String fate) {
        leave(State.LINGERING, fate);
    }

    /** Ends the session at once. The fate is for its peers, in words that follow "rank N". */
    final void close(String fate) {
        outbox.close();
        leave(State.CLOSED, fate);
    }

    private void leave(State next, String fate) {
        boolean wasOpen = isOpen();
        state = next;
        if (wasOpen) {
            handler.onEnded(this, new Departure(rank, ranks, fate));
        }
    }
}
