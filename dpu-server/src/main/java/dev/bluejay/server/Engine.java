package dev.bluejay.server;

import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.Abort;
import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.Drained;
import dev.bluejay.server.cluster.ControlMessage.Exit;
import dev.bluejay.server.cluster.ControlMessage.Heartbeat;
import dev.bluejay.server.cluster.ControlMessage.Inquiry;
import dev.bluejay.server.cluster.ControlMessage.Parcel;
import dev.bluejay.server.cluster.ControlMessage.Posted;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Stop;
import dev.bluejay.server.cluster.ControlMessage.Stopped;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToCoordinator;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.event.Observer;
import dev.bluejay.server.group.Groups;
import dev.bluejay.server.observe.Courier;
import dev.bluejay.server.observe.status.Delays;
import dev.bluejay.server.observe.status.Snapshot;
import dev.bluejay.server.observe.status.Stalls;
import dev.bluejay.server.order.Coordinator;
import dev.bluejay.server.order.Heartbeats;
import dev.bluejay.server.route.Departures;
import dev.bluejay.server.route.Ledger;
import dev.bluejay.server.route.Staging;
import dev.bluejay.server.route.staged.Pipeline;
import dev.bluejay.server.route.staged.Teams;
import dev.bluejay.server.session.Sessions;
import dev.bluejay.server.session.WireFormat;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All the state of one server rank. One thread owns it, and it sees only a transport, an exchange and the time. */
final class Engine {
    /** What the engine is waiting for. */
    enum Load {
        /** Hosts, whose messages wake the transport. */
        IDLE,
        /** The coordinator, whose messages wake nobody. */
        AWAITING_VERDICT,
        /** Transfers and collectives, which advance only while it polls. */
        RUNNING
    }

    private enum Phase {
        SERVING,
        /** The run is over: sessions are ending, and the last turns are being taken. */
        STOPPING,
        /** It waits for the other servers to have stopped too. */
        STOPPED,
        EXITED
    }

    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    private final Transport transport;
    private final Duration peerTimeout;
    private final List<Address> addresses;
    private final Staging staging;
    private final Mailbox mailbox;
    private final Courier courier;
    private final Ledger ledger;
    private final Coordinator coordinator;
    private final Heartbeats heartbeats;
    private final Teams teams;
    private final Pipeline pipeline;
    private final Groups groups;
    private final Delays delays;
    private final Stalls stalls;
    private final WireFormat wire;
    private final Sessions sessions;
    private final Consumer<ControlMessage> controlHandler = this::onControl;

    private Phase phase = Phase.SERVING;
    private @Nullable String abortCause;
    private long pollNs;

    Engine(
            Transport transport,
            Server.Settings settings,
            Exchange exchange,
            MemorySegment memory,
            Consumer<String> delayLog,
            Observer observer) {
        this.transport = transport;
        peerTimeout = settings.peerTimeout();
        // Listening chooses the devices, so it comes before staging is registered. No lane is accepted until a poll.
        addresses = settings.endpoints().stream()
                .map(endpoint -> transport.listen(endpoint, this::accept))
                .toList();
        staging = new Staging(transport, memory);
        Departures departures = new Departures();
        mailbox = new Mailbox(exchange);
        courier = new Courier(mailbox);
        ledger = new Ledger(observer);
        coordinator = new Coordinator(mailbox, peerTimeout);
        teams = new Teams(exchange, mailbox);
        pipeline = new Pipeline(staging, exchange.servers(), teams, departures, ledger);
        heartbeats = new Heartbeats(mailbox, peerTimeout, pipeline::stalledTeam);
        groups = new Groups(mailbox, pipeline, departures, ledger);
        delays = new Delays(mailbox, groups, delayLog);
        stalls = new Stalls(pipeline, delayLog);
        wire = settings.hosts().wireFor(exchange.server(), exchange.servers(), addresses);
        sessions = new Sessions(wire, groups);
    }

    /** Hosts connect to the first, and learn of the others there. */
    List<Address> addresses() {
        return addresses;
    }

    long stagingBytes() {
        return staging.bytes();
    }

    int poll(long nowNs) {
        pollNs = nowNs;
        int work = transport.poll();
        if (abortCause == null) {
            work += mailbox.poll(controlHandler);
        }
        if (abortCause == null && phase != Phase.EXITED) {
            work += pipeline.advance();
            work += coordinator.poll(nowNs);
            delays.poll(nowNs);
            stalls.poll(nowNs);
            watchServers(nowNs);
            reportIfStopped();
        }
        return work + sessions.poll(nowNs);
    }

    Load load() {
        if (abortCause != null) {
            return Load.IDLE;
        }
        if (!pipeline.isEmpty()) {
            return Load.RUNNING;
        }
        return groups.awaitsVerdict() || phase == Phase.STOPPED ? Load.AWAITING_VERDICT : Load.IDLE;
    }

    /** Ends the run for all servers, whether or not its ranks have finished. Only the coordinator's server can. */
    void stopRun() {
        if (abortCause == null && mailbox.server() == Coordinator.SERVER) {
            coordinator.stop();
        }
    }

    /** Fails every request here with this cause, and takes no further turn. The other servers cannot go on either. */
    void abort(String cause) {
        if (abortCause == null) {
            abortCause = cause;
            sessions.stop(cause);
        }
    }

    /** If there is one, collectives may be open, so the process must end without ending MPI. */
    @Nullable
    String abortCause() {
        return abortCause;
    }

    boolean hasStopped() {
        return (abortCause != null || phase == Phase.EXITED) && sessions.haveStopped();
    }

    long completedJobs() {
        return ledger.counts().done();
    }

    Courier courier() {
        return courier;
    }

    /** Until this ends, no other server has exited, so all may be written to. */
    boolean isServing() {
        return phase == Phase.SERVING && abortCause == null;
    }

    Snapshot snapshot() {
        return new Snapshot(
                mailbox.server(),
                pollNs,
                sessions.ranks(),
                ledger.counts(),
                staging.bytes(),
                pipeline.busyBytes(),
                groups.posts(),
                delays.waiting(pollNs),
                stalls.current());
    }

    private LaneListener accept(Lane lane) {
        return sessions.accept(lane);
    }

    private void watchServers(long nowNs) {
        int silent = heartbeats.findSilent(nowNs);
        if (silent != Heartbeats.NONE) {
            String cause = "server " + silent + " was lost: it did not answer server " + mailbox.server()
                    + " within the peer time-out of " + peerTimeout.toSeconds() + " s";
            LOG.error(cause);
            abortAll(cause);
        }
    }

    private void onAbort(Abort abort) {
        // The sender may be unable to reach some server, which would then blame the coordinator's for falling silent.
        if (abortCause == null && mailbox.server() == Coordinator.SERVER) {
            abortAll(abort.cause());
        } else {
            abort(abort.cause());
        }
    }

    private void abortAll(String cause) {
        abort(cause);
        mailbox.broadcast(new Abort(cause));
    }

    private void reportIfStopped() {
        if (phase == Phase.STOPPING && sessions.haveStopped() && pipeline.isEmpty()) {
            phase = Phase.STOPPED;
            mailbox.send(Coordinator.SERVER, new Stopped());
        }
    }

    private void onControl(ControlMessage message) {
        switch (message) {
            case ToCoordinator request -> coordinator.onMessage(request, pollNs);
            case Ticket ticket -> groups.onTicket(ticket);
            case Rejection rejection -> groups.onRejection(rejection);
            case Departure departure -> groups.onDeparture(departure);
            case Admission admission -> wire.onAdmission(admission);
            case Drained drained -> teams.onDrained(drained);
            case Inquiry inquiry -> delays.onInquiry(inquiry);
            case Posted posted -> delays.onPosted(posted);
            case Parcel parcel -> courier.onParcel(parcel);
            case Heartbeat heartbeat -> heartbeats.onHeartbeat(heartbeat);
            case Abort abort -> onAbort(abort);
            case Stop _ -> {
                phase = Phase.STOPPING;
                sessions.stop("the servers are stopping, since one of them was lost or their launcher is ending");
            }
            case Exit _ -> phase = Phase.EXITED;
        }
    }
}
