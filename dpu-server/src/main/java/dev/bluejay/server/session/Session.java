package dev.bluejay.server.session;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.CloseBallot;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.FindServer;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.Departure.Manner;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.transport.Lane;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One host rank's connection, from its greeting to its end: its requests come in here, and their outcomes go out. A
 * subclass speaks the wire format.
 *
 * <p>Nothing orders one lane's data against another's, so every notice goes out on all lanes, behind each one's own
 * data. The host ends a request at the last copy of its outcome, and the session at the first of a refusal.
 */
public abstract class Session extends Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private static final long GREETING_TIMEOUT_S = 30;

    /** How long a host has to close its end first, since closing ours may drop what was sent last. */
    private static final long LINGER_TIMEOUT_S = 2;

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

    private final Sessions owner;
    private final SessionHandler handler;
    private final EngineObserver observer;
    private final State afterGoodbye;
    private final SessionQuota quota = new SessionQuota();
    private State state = State.GREETING;
    private State timedState = State.CLOSED;
    private long enteredNs;
    private int rank = -1;
    private int wantedLanes;

    /** A host that has said goodbye either waits for this end to close, or must be left to close its own. */
    Session(Lane lane, Sessions owner, boolean closesAtGoodbye) {
        afterGoodbye = closesAtGoodbye ? State.CLOSED : State.LINGERING;
        lanes.add(new SessionLane(lane, this));
        this.owner = owner;
        handler = owner.handler;
        observer = owner.observer;
    }

    /** Returns null if nothing is left to do, as after a greeting or a fragment. */
    abstract @Nullable HostMessage decode(byte[] message) throws ProtocolException;

    abstract void sendFailure(int cookie, Fault fault);

    abstract void sendRefusal(String cause);

    @Override
    final void onMessage(SessionLane lane, byte[] message) {
        if (state == State.LINGERING) {
            return;
        }
        if (state == State.CLAIMING || state == State.JOINING || !lane.equals(lanes.getFirst())) {
            refuse("a host must wait until all its lanes are welcome, and then speak on the first alone");
            return;
        }
        try {
            dispatch(decode(message));
            quota.check(unsentNotices(), lane.unsentAsides());
        } catch (ProtocolException e) {
            refuse(e.getMessage());
        }
    }

    final void dispatch(@Nullable HostMessage message) throws ProtocolException {
        if (!(message instanceof Vote || message instanceof CloseBallot)) {
            owner.onBusy();
        }
        switch (message) {
            case Request request -> handler.onRequest(this, request);
            case Repeat repeat -> handler.onRepeat(this, repeat);
            case BadRequest request -> handler.onBadRequest(this, request);
            case OpenGroup open -> handler.onOpenGroup(this, open);
            case CloseGroup close -> handler.onCloseGroup(this, close.group());
            case Vote vote -> owner.votes.onVote(this, vote);
            case CloseBallot close -> owner.votes.onCloseBallot(close.ballot());
            case Goodbye _ -> leave(afterGoodbye, Manner.FINISHED, "has finished");
            case Hello _, Join _, OpenDataLane _ -> throw new ProtocolException("a session may greet only once");
            case FindServer _ -> throw new IllegalStateException("the wire answers this itself");
            case null -> {}
        }
    }

    /** Tells the host that a request's data is in place. */
    public final void succeed(int cookie) {
        if (isOpen()) {
            postImmediate(cookie);
        }
    }

    public final void fail(int cookie, Fault fault) {
        if (isOpen()) {
            sendFailure(cookie, fault);
        }
    }

    /** Only for a request that has named a route, and so has come on Bluejay's own wire. */
    public final void reroute(int cookie, String cause) {
        if (isOpen()) {
            lanes.getFirst().postAside(new ServerMessage.Rerouted(cookie, cause).encode());
        }
    }

    /** Answers a vote, which only Bluejay's own wire can bring. */
    public final void announce(ServerMessage.BallotResult result) {
        if (isOpen()) {
            lanes.getFirst().postAside(result.encode());
        }
    }

    public final int rank() {
        return rank;
    }

    public final SessionQuota quota() {
        return quota;
    }

    final void postImmediate(int value) {
        for (int i = 0; i < lanes.size(); i++) {
            lanes.get(i).postImmediate(value);
        }
    }

    final void postMessage(byte[] bytes) {
        lanes.forEach(lane -> lane.postMessage(bytes));
    }

    @Override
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

    /** Adds the lane of a session that has only just connected. */
    final SessionLane absorb(Session newcomer, int hostRail) {
        SessionLane lane = takeLaneOf(newcomer, hostRail);
        openIfComplete();
        return lane;
    }

    final SessionLane giveUpLane() {
        state = State.CLOSED;
        return lanes.removeFirst();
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
            refuse("only " + lanes.size() + " of " + wantedLanes + " lanes came in " + GREETING_TIMEOUT_S + " s");
        } else if (state == State.LINGERING && elapsedS >= LINGER_TIMEOUT_S) {
            leave(State.CLOSED, Manner.IDLE, "did not disconnect");
        }
        int work = 0;
        for (int i = 0; i < lanes.size(); i++) {
            work += lanes.get(i).flush();
        }
        return work;
    }

    @Override
    final void onLost(String cause) {
        if (isInRun()) {
            reportLoss(cause);
        }
        leave(State.CLOSED, Manner.IDLE, "was lost: " + cause);
    }

    /** Ends the session for a loss that another server has seen, and tells the host why. */
    final void lose(String cause) {
        if (isOpen()) {
            reportLoss(cause);
            sendRefusal(cause);
            leave(State.LINGERING, Manner.IDLE, "was lost: " + cause);
        }
    }

    /** Tells the host why. */
    @Override
    final void refuse(String cause) {
        if (isInRun()) {
            reportLoss("it was refused: " + cause);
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

    /** How many notices wait on the lane that has most. */
    private int unsentNotices() {
        int most = 0;
        for (int i = 0; i < lanes.size(); i++) {
            most = Math.max(most, lanes.get(i).unsentNotices());
        }
        return most;
    }

    private void reportLoss(String cause) {
        LOG.warn("rank {} was lost: {}", rank, cause);
        observer.onEvent(new ServerEvent(ServerEvent.Kind.RANK_LOST, rank, Fault.oneLine(cause)));
    }

    private void openIfComplete() {
        state = lanes.size() == wantedLanes ? State.OPEN : State.JOINING;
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

    /** The fate is for the rank's peers, in words that follow "rank N". */
    private void leave(State next, Manner manner, String fate) {
        if (next == State.CLOSED) {
            lanes.forEach(SessionLane::close);
        }
        boolean wasInRun = isInRun();
        state = next;
        if (wasInRun) {
            owner.votes.onEnded(this);
            handler.onEnded(this, new Departure(rank, quota.hasOpenRequests() ? Manner.BUSY : manner, fate));
        }
    }
}
