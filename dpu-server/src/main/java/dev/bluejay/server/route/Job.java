package dev.bluejay.server.route;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.collective.Sizes;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.route.staged.ChunkLayout;
import dev.bluejay.server.route.staged.Plan;
import dev.bluejay.server.session.Session;
import org.jspecify.annotations.Nullable;

/** One alltoall on one server: the requests of the group's local members, and their one outcome. */
public final class Job {
    public enum State {
        /** Some local members have yet to post. */
        GATHERING,
        /** Reported to the coordinator. */
        READY,
        /** It has a ticket, so it takes its turn in every chunk, whatever happens. */
        RUNNING,
        DONE,
        FAILED
    }

    private record Part(
            Session session, int cookie, @Nullable Request request) {
        int tableEntries() {
            return request == null
                    ? 0
                    : request.send().tableEntries() + request.receive().tableEntries();
        }
    }

    private final JobId id;
    private final Placement placement;
    private final @Nullable Part[] parts;
    private final Ledger ledger;
    private final JobObserver observer;

    private State state = State.GATHERING;
    private int posted;
    private Sizes sizes = Sizes.NONE;
    private @Nullable Fault fault;

    public Job(JobId id, Placement placement, Ledger ledger) {
        this.id = id;
        this.placement = placement;
        parts = new Part[placement.locals()];
        this.ledger = ledger;
        observer = ledger.open(id, placement.members().size());
    }

    public JobObserver observer() {
        return observer;
    }

    public JobId id() {
        return id;
    }

    public State state() {
        return state;
    }

    public boolean awaitsTicket() {
        return state == State.GATHERING || state == State.READY;
    }

    public Placement placement() {
        return placement;
    }

    public Session session(int local) {
        return requireNonNull(parts[local]).session();
    }

    public Request request(int local) {
        return requireNonNull(requireNonNull(parts[local]).request());
    }

    public void add(int local, Session session, Request request) {
        Fault found = request.findFault(placement.members().size());
        if (found == null) {
            found = request.findKeyFault(session.hostRails());
        }
        if (found != null) {
            addBad(local, session, request.cookie(), found);
        } else {
            sizes = sizes.plus(placement.sizesOf(local, request));
            addPart(local, new Part(session, request.cookie(), request));
        }
    }

    public void addBad(int local, Session session, int cookie, Fault cause) {
        if (fault == null) {
            fault = cause.ofRank(session.rank());
        }
        addPart(local, new Part(session, cookie, null));
    }

    public Report report(int server, int areaBytes) {
        return new Report(
                id, server, placement.servers().size(), placement.digest(), parts.length, areaBytes, sizes, fault);
    }

    /** Takes the ticket, and returns how the chunks are laid out. */
    public ChunkLayout start(Ticket ticket, int areaBytes) {
        move(state == State.READY, State.RUNNING);
        observer.onTicket(ticket.largestBytes());
        Plan plan =
                new Plan(placement.servers().size(), ticket.largestBytes(), ticket.sliceBytes(), ticket.windowPeers());
        return new ChunkLayout(plan, placement, this::request, ticket.even(), areaBytes);
    }

    public void succeed() {
        move(state == State.RUNNING, State.DONE);
        observer.onEnded(null);
        for (Part part : parts) {
            requireNonNull(part).session().allowance().refundRequest(part.tableEntries());
            part.session().succeed(part.cookie());
        }
    }

    /** Fails the members that have posted. No transfer of the job may be in flight. */
    public void fail(Fault cause) {
        move(state != State.DONE && state != State.FAILED, State.FAILED);
        observer.onEnded(cause);
        for (Part part : parts) {
            if (part != null) {
                part.session().allowance().refundRequest(part.tableEntries());
                part.session().fail(part.cookie(), cause);
            }
        }
    }

    private void addPart(int local, Part part) {
        move(
                state == State.GATHERING && parts[local] == null,
                ++posted == parts.length ? State.READY : State.GATHERING);
        parts[local] = part;
        part.session().allowance().chargeRequest(part.tableEntries());
        if (state == State.READY) {
            observer.onReady();
        }
    }

    private void move(boolean allowed, State next) {
        if (!allowed) {
            throw new IllegalStateException(id + " cannot go from " + state + " to " + next);
        }
        ledger.onMoved(state, next);
        state = next;
    }
}
