package dev.bluejay.server;

import dev.bluejay.protocol.ControlMessage;
import dev.bluejay.protocol.ControlMessage.Departure;
import dev.bluejay.protocol.ControlMessage.Rejection;
import dev.bluejay.protocol.ControlMessage.Stop;
import dev.bluejay.protocol.ControlMessage.Ticket;
import dev.bluejay.protocol.ControlMessage.ToCoordinator;
import dev.bluejay.server.Server.Hosts;
import dev.bluejay.server.exchange.Exchange;
import dev.bluejay.server.job.Departures;
import dev.bluejay.server.job.Groups;
import dev.bluejay.server.job.Pipeline;
import dev.bluejay.server.job.Staging;
import dev.bluejay.server.session.Sessions;
import dev.bluejay.server.ticket.Coordinator;
import dev.bluejay.server.ticket.Mailbox;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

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

    private final Transport transport;
    private final List<Address> addresses;
    private final Staging staging;
    private final Mailbox mailbox;
    private final Coordinator coordinator;
    private final Pipeline pipeline;
    private final Groups groups;
    private final Sessions sessions;
    private final Consumer<ControlMessage> controlHandler = this::onControl;

    Engine(Transport transport, List<String> endpoints, Hosts hosts, Exchange exchange, MemorySegment memory) {
        this.transport = transport;
        // Listening chooses the devices, so it comes before staging is registered. No lane is accepted until a poll.
        addresses = endpoints.stream()
                .map(endpoint -> transport.listen(endpoint, this::accept))
                .toList();
        staging = new Staging(transport, memory);
        Departures departures = new Departures();
        mailbox = new Mailbox(exchange);
        coordinator = new Coordinator(mailbox);
        pipeline = new Pipeline(staging, exchange, departures);
        groups = new Groups(mailbox, pipeline, departures);
        sessions = new Sessions(hosts.wireFor(exchange.server(), exchange.servers(), addresses), groups);
    }

    /** Hosts connect to the first, and learn of the others there. */
    List<Address> addresses() {
        return addresses;
    }

    long stagingBytes() {
        return staging.bytes();
    }

    int poll(long nowNs) {
        int work = transport.poll();
        work += mailbox.poll(controlHandler);
        work += pipeline.advance();
        work += sessions.poll(nowNs);
        return work;
    }

    Load load() {
        if (!pipeline.isEmpty()) {
            return Load.RUNNING;
        }
        return groups.awaitsVerdict() ? Load.AWAITING_VERDICT : Load.IDLE;
    }

    /** Ends the run for all servers, whether or not its ranks have finished. Only the coordinator's server can. */
    void stopRun() {
        if (mailbox.server() == Coordinator.SERVER) {
            coordinator.stop();
        }
    }

    boolean hasStopped() {
        return sessions.haveStopped() && pipeline.isEmpty();
    }

    long completedJobs() {
        return pipeline.completedJobs();
    }

    private LaneListener accept(Lane lane) {
        return sessions.accept(lane);
    }

    private void onControl(ControlMessage message) {
        switch (message) {
            case ToCoordinator request -> coordinator.onMessage(request);
            case Ticket ticket -> groups.onTicket(ticket);
            case Rejection rejection -> groups.onRejection(rejection);
            case Departure departure -> groups.onDeparture(departure);
            case Stop _ -> sessions.stop();
        }
    }
}
