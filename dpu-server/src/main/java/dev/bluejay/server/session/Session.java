package dev.bluejay.server.session;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.Departure.Manner;
import dev.bluejay.transport.Lane;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One host rank's connection, from its greeting to its end. A subclass speaks the wire format. */
public abstract class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private static final long GREETING_TIMEOUT_S = 30;

    /** How long a host has to close its end first, since closing ours may drop what was sent last. */
    private static final long LINGER_TIMEOUT_S = 2;

    private static final String FINISHED = "has finished";

    private enum State {
        GREETING,
        /** It knows the secret, and the coordinator has yet to say whether its rank is free. */
        CLAIMING,
        /** The rank is in the run, but has yet to add its further lanes. */
        JOINING,
        OPEN,
        LINGERING,
        CLOSED
    }

    final Lanes lanes = new Lanes();
    final SessionHandler handler;

    private final Allowance allowance = new Allowance();
    private State state = State.GREETING;
    private State timedState = State.CLOSED;
    private long enteredNs;
    private int rank = -1;
    private int wantedLanes;

    Session(Lane lane, SessionHandler handler) {
        lanes.add(new SessionLane(lane, this));
        this.handler = handler;
    }

    /** Acts on a message from the host. */
    abstract void receive(byte[] message) throws ProtocolException;

    abstract void sendFailure(int cookie, Fault fault);

    abstract void sendRefusal(String cause);

    public final int rank() {
        return rank;
    }

    public final Allowance allowance() {
        return allowance;
    }

    /** Starts a batch of transfers, or fails it at once if the session has ended. */
    public final void post(Batch batch) {
        if (batch.isEmpty()) {
            return;
        }
        if (isOpen()) {
            batch.postTo(lanes);
        } else {
            batch.fail();
        }
    }

    /** Tells the host that a request's data is in place. */
    public final void succeed(int cookie) {
        if (isOpen()) {
            lanes.postImmediate(cookie);
        }
    }

    public final void fail(int cookie, Fault fault) {
        if (isOpen()) {
            sendFailure(cookie, fault);
        }
    }

    /** How many keys each piece of the host's buffers has. */
    public final int hostRails() {
        return lanes.hostRails();
    }

    final void onMessage(SessionLane lane, byte[] message) {
        if (state == State.LINGERING) {
            return;
        }
        if (state == State.CLAIMING || state == State.JOINING || !lane.equals(lanes.first())) {
            refuse("a host must wait until all its lanes are welcome, and then speak on the first alone");
            return;
        }
        try {
            receive(message);
            allowance.check(lanes.unsentNotices());
        } catch (ProtocolException e) {
            refuse(e.getMessage());
        }
    }

    final void onLost(String cause) {
        if (isInRun()) {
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

    final boolean awaitsLanes() {
        return state == State.JOINING;
    }

    final boolean isClaiming() {
        return state == State.CLAIMING;
    }

    final void claim(int claimedRank, int ranks) {
        rank = claimedRank;
        state = State.CLAIMING;
        handler.onClaim(rank, ranks);
    }

    /** The rank is not this session's, so its end is no departure. */
    final void deny(String cause) {
        state = State.GREETING;
        refuse(cause);
    }

    final void admit(int laneCount) {
        wantedLanes = laneCount;
        openIfComplete();
    }

    /** Takes over the lane of a session that has only just connected, and ends that one. */
    final SessionLane absorb(Session newcomer, int hostRail) {
        SessionLane lane = newcomer.lanes.surrender();
        newcomer.state = State.CLOSED;
        lane.moveTo(this, hostRail);
        lanes.add(lane);
        openIfComplete();
        return lane;
    }

    final int poll(long nowNs) {
        if (timedState != state) {
            timedState = state;
            enteredNs = nowNs;
        }
        long elapsedS = TimeUnit.NANOSECONDS.toSeconds(nowNs - enteredNs);
        if (state == State.GREETING && elapsedS >= GREETING_TIMEOUT_S) {
            refuse("no greeting came in " + GREETING_TIMEOUT_S + " s");
        } else if (state == State.JOINING && elapsedS >= GREETING_TIMEOUT_S) {
            refuse("only " + lanes.count() + " of " + wantedLanes + " lanes came in " + GREETING_TIMEOUT_S + " s");
        } else if (state == State.LINGERING && elapsedS >= LINGER_TIMEOUT_S) {
            close("did not disconnect");
        }
        return lanes.flush();
    }

    /** Ends the session for a fault of its own, and tells the host why. */
    final void refuse(String cause) {
        if (isInRun()) {
            LOG.warn("rank {} was lost: it was refused: {}", rank, cause);
        } else if (state == State.GREETING) {
            LOG.warn("refused a connection: {}", cause);
        }
        turnAway(cause);
    }

    /** The same when the server stops, for which the rank must not be blamed. */
    final void dismiss(String cause) {
        if (state == State.GREETING || isInRun()) {
            LOG.warn("refused {}: {}", isInRun() ? "rank " + rank : "a connection", cause);
        }
        turnAway(cause);
    }

    /** Ends the session of a rank that has said goodbye, but leaves the lanes for the host to close. */
    final void finish() {
        leave(State.LINGERING, Manner.FINISHED, FINISHED);
    }

    /** The same, for a host that waits for its lanes to close. */
    final void finishAndClose() {
        lanes.close();
        leave(State.CLOSED, Manner.FINISHED, FINISHED);
    }

    /** Ends the session at once. The fate is for its peers, in words that follow "rank N". */
    final void close(String fate) {
        lanes.close();
        leave(State.CLOSED, Manner.IDLE, fate);
    }

    private void openIfComplete() {
        state = lanes.count() == wantedLanes ? State.OPEN : State.JOINING;
        if (isOpen()) {
            LOG.debug("rank {} has joined, with {} lanes on {} of its devices", rank, wantedLanes, hostRails());
        }
    }

    private boolean isInRun() {
        return state == State.CLAIMING || state == State.JOINING || state == State.OPEN;
    }

    private void turnAway(String cause) {
        if (state == State.GREETING || isInRun()) {
            sendRefusal(cause);
            leave(State.LINGERING, Manner.IDLE, "was refused: " + cause);
        }
    }

    private void leave(State next, Manner manner, String fate) {
        boolean wasInRun = isInRun();
        state = next;
        if (wasInRun) {
            handler.onEnded(this, new Departure(rank, allowance.hasOpenRequests() ? Manner.BUSY : manner, fate));
        }
    }
}
