package dev.bluejay.server;

import dev.bluejay.server.ballot.Ballots;
import dev.bluejay.server.cluster.ControlMessage.Abort;
import dev.bluejay.server.cluster.ControlMessage.Heartbeat;
import dev.bluejay.server.cluster.ControlMessage.Stopped;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.server.order.Coordinator;
import dev.bluejay.server.order.Heartbeats;
import dev.bluejay.server.route.Route;
import dev.bluejay.server.session.Sessions;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a server comes to its end: in step with the others when the run is over, or at once when one of them is lost. */
final class Shutdown {
    private enum State {
        SERVING,
        /** The run is over: sessions are ending, and the last turns are being taken. */
        STOPPING,
        /** It waits for the other servers to have stopped too. */
        STOPPED,
        EXITED
    }

    private static final Logger LOG = LoggerFactory.getLogger(Shutdown.class);

    private final Mailbox mailbox;
    private final Sessions sessions;
    private final Route route;
    private final Ballots ballots;
    private final Duration peerTimeout;
    private final EngineObserver observer;
    private final Heartbeats heartbeats;

    private State state = State.SERVING;
    private @Nullable String abortCause;

    Shutdown(
            Mailbox mailbox,
            Sessions sessions,
            Route route,
            Ballots ballots,
            Duration peerTimeout,
            EngineObserver observer) {
        this.mailbox = mailbox;
        this.sessions = sessions;
        this.route = route;
        this.ballots = ballots;
        this.peerTimeout = peerTimeout;
        this.observer = observer;
        heartbeats = new Heartbeats(
                mailbox,
                peerTimeout,
                () -> Stream.concat(route.findStalledServers().stream(), ballots.awaitedServers().stream())
                        .toList());
    }

    void poll(long nowNs) {
        int silent = heartbeats.findSilent(nowNs);
        if (silent != Heartbeats.NONE) {
            Abort abort = new Abort(
                    silent,
                    "it did not answer server " + mailbox.server() + " within the peer time-out of "
                            + peerTimeout.toSeconds() + " s");
            LOG.error(abort.describe());
            abortFor(abort, true);
        }
        if (state == State.STOPPING && sessions.haveStopped() && route.isIdle()) {
            state = State.STOPPED;
            mailbox.send(Coordinator.SERVER, new Stopped());
        }
    }

    void onHeartbeat(Heartbeat heartbeat) {
        heartbeats.onHeartbeat(heartbeat);
    }

    void onAbort(Abort abort) {
        // The sender may be unable to reach some server, which would then blame the coordinator's for falling silent.
        abortFor(abort, mailbox.server() == Coordinator.SERVER);
    }

    void onStop() {
        state = State.STOPPING;
        route.stop();
        ballots.stop();
        sessions.stop("the servers are stopping, since one of them was lost or their launcher is ending");
    }

    void onExit() {
        state = State.EXITED;
    }

    /** Fails every request here with this cause, and takes no further turn. The other servers cannot go on either. */
    void abort(String cause) {
        if (abortCause == null) {
            abortCause = cause;
            ballots.stop();
            sessions.stop(cause);
        }
    }

    /** If there is one, collectives may be open, so the process must end without ending MPI. */
    @Nullable
    String abortCause() {
        return abortCause;
    }

    /** Until this ends, no other server has exited, so all may be written to. */
    boolean isServing() {
        return abortCause == null && state == State.SERVING;
    }

    boolean takesTurns() {
        return abortCause == null && state != State.EXITED;
    }

    boolean awaitsOthers() {
        return state == State.STOPPED;
    }

    boolean isComplete() {
        return !takesTurns() && sessions.haveStopped();
    }

    private void abortFor(Abort abort, boolean tellAll) {
        if (abortCause == null) {
            observer.onEvent(new ServerEvent(ServerEvent.Kind.SERVER_LOST, abort.lostServer(), abort.cause()));
            abort(abort.describe());
            if (tellAll) {
                mailbox.broadcast(abort);
            }
        }
    }
}
