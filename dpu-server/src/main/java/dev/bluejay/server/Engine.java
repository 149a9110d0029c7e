package dev.bluejay.server;

import dev.bluejay.server.ballot.Ballots;
import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.Abort;
import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.Exit;
import dev.bluejay.server.cluster.ControlMessage.Heartbeat;
import dev.bluejay.server.cluster.ControlMessage.Question;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Stop;
import dev.bluejay.server.cluster.ControlMessage.TelemetryPart;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToBallots;
import dev.bluejay.server.cluster.ControlMessage.ToCoordinator;
import dev.bluejay.server.cluster.ControlMessage.ToRoute;
import dev.bluejay.server.cluster.ControlMessage.Unreadable;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.group.Groups;
import dev.bluejay.server.order.Coordinator;
import dev.bluejay.server.order.Departures;
import dev.bluejay.server.route.Route;
import dev.bluejay.server.route.Routes;
import dev.bluejay.server.route.Staging;
import dev.bluejay.server.route.direct.DirectRoute;
import dev.bluejay.server.route.staged.StagedRoute;
import dev.bluejay.server.session.DataLanes;
import dev.bluejay.server.session.Sessions;
import dev.bluejay.server.session.WireFormat;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

/** One server's duty cycle. One thread owns all its state, and it sees only a transport, an exchange and the time. */
final class Engine {
    /** What the engine is waiting for. */
    enum Load {
        /** Hosts, whose messages wake the transport. */
        IDLE,
        /** Votes and their results, which are worth short naps but no spin. */
        VOTING,
        /** Other servers, whose messages wake nobody. */
        AWAITING_SERVERS,
        /** Transfers and collectives, which advance only while it polls. */
        RUNNING
    }

    /** Hosts connect to the first, and learn of the others there. */
    final List<Address> addresses;

    final Staging staging;
    final Mailbox mailbox;
    final Route route;
    final Groups groups;
    final Ballots ballots;
    final Sessions sessions;
    final Shutdown shutdown;

    private final Transport transport;
    private final WireFormat wire;
    private final Coordinator coordinator;
    private final Consumer<ControlMessage> controlHandler = this::onControl;
    private long pollNs;
    private long lastBusyNs;
    private boolean hasPolled;

    Engine(
            Transport transport,
            Exchange exchange,
            MemorySegment memory,
            Server.Settings settings,
            EngineObserver observer) {
        this.transport = transport;
        // Listening chooses the devices, so it comes before staging is registered. No lane is accepted until a poll.
        addresses = settings.endpoints().stream()
                .map(endpoint -> transport.listen(endpoint, this::accept))
                .toList();
        staging = new Staging(transport, memory);
        mailbox = new Mailbox(exchange);
        coordinator = new Coordinator(mailbox, settings.peerTimeout());
        Departures departures = new Departures();
        DataLanes dataLanes = new DataLanes();
        route = new Routes(
                new DirectRoute(staging.direct, dataLanes, mailbox, departures),
                new StagedRoute(SizeClass.SMALL, staging, exchange, mailbox, departures),
                new StagedRoute(SizeClass.LARGE, staging, exchange, mailbox, departures));
        groups = new Groups(mailbox, route, staging.large.areaBytes(), departures, observer);
        wire = settings.hosts().wireFor(exchange.server(), exchange.servers(), addresses);
        ballots = new Ballots(mailbox);
        sessions = new Sessions(wire, groups, ballots, dataLanes, observer);
        shutdown = new Shutdown(mailbox, sessions, route, ballots, settings.peerTimeout(), observer);
    }

    /** Takes the endpoints of every server's {@link #addresses}, before the first poll. */
    void onServersKnown(List<List<String>> endpoints) {
        wire.onServersKnown(endpoints);
    }

    int poll(long nowNs) {
        pollNs = nowNs;
        int work = transport.poll();
        if (shutdown.abortCause() == null) {
            work += mailbox.poll(controlHandler);
        }
        int busyWork = 0;
        if (shutdown.takesTurns()) {
            busyWork += route.poll(nowNs);
            busyWork += coordinator.poll(nowNs);
            shutdown.poll(nowNs);
        }
        busyWork += sessions.poll(nowNs);
        if (busyWork > 0 || !hasPolled) {
            hasPolled = true;
            lastBusyNs = nowNs;
        }
        return work + busyWork;
    }

    /** The time since work that more is likely to follow. Ballots are none: they go on while nothing is offloaded. */
    long quietNs() {
        return pollNs - lastBusyNs;
    }

    Load load() {
        if (shutdown.abortCause() != null) {
            return Load.IDLE;
        }
        if (!route.isIdle()) {
            return Load.RUNNING;
        }
        if (groups.awaitsVerdict() || route.awaitsMessages() || shutdown.awaitsOthers()) {
            return Load.AWAITING_SERVERS;
        }
        return ballots.areActive(pollNs) ? Load.VOTING : Load.IDLE;
    }

    /** Ends the run for all servers, whether or not its ranks have finished. Only the coordinator's server can. */
    void stopRun() {
        if (shutdown.abortCause() == null && mailbox.server() == Coordinator.SERVER) {
            coordinator.stop();
        }
    }

    private LaneListener accept(Lane lane) {
        return sessions.accept(lane);
    }

    private void onControl(ControlMessage message) {
        if (!(message instanceof ToBallots || message instanceof Heartbeat)) {
            lastBusyNs = pollNs;
        }
        switch (message) {
            case ToBallots ballot -> ballots.onMessage(ballot, pollNs);
            case ToCoordinator request -> coordinator.onMessage(request, pollNs);
            case Ticket ticket -> groups.onTicket(ticket);
            case Question question -> groups.onQuestion(question);
            case Rejection rejection -> groups.onRejection(rejection);
            case Departure departure -> {
                groups.onDeparture(departure);
                sessions.dataLanes.onDeparture(departure.rank());
            }
            case Unreadable unreadable -> sessions.onUnreadable(unreadable);
            case Admission admission -> sessions.onAdmission(admission);
            case ToRoute request -> route.onMessage(request);
            case Heartbeat heartbeat -> shutdown.onHeartbeat(heartbeat);
            case Abort abort -> shutdown.onAbort(abort);
            case Stop _ -> shutdown.onStop();
            case Exit _ -> shutdown.onExit();
            case TelemetryPart _ -> throw new IllegalStateException("the mailbox puts telemetry aside");
        }
    }
}
