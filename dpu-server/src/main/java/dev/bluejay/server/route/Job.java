package dev.bluejay.server.route;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.collective.Sizes;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.order.Departures;
import dev.bluejay.server.session.Session;
import org.jspecify.annotations.Nullable;

/** One alltoall on one server: the requests of the group's local members, and their one outcome. */
public final class Job {
    public static final int NO_RANK = -1;

    public enum State {
        /** Some local members have yet to post. */
        GATHERING,
        /** Reported to the coordinator. */
        READY,
        /** It has a ticket, so other servers count on this one, whatever happens. */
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
    private final JobObserver observer;

    private State state = State.GATHERING;
    private int posted;
    private Sizes sizes = Sizes.NONE;
    private int openTransfers;
    private @Nullable Fault requestFault;
    private int lostRank = NO_RANK;
    private @Nullable Fault lossCause;

    public Job(JobId id, Placement placement, EngineObserver engineObserver) {
        this.id = id;
        this.placement = placement;
        parts = new Part[placement.locals()];
        observer = engineObserver.onPosted(id, placement.members().size());
    }

    public JobId id() {
        return id;
    }

    public State state() {
        return state;
    }

    public Placement placement() {
        return placement;
    }

    public JobObserver observer() {
        return observer;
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
        if (requestFault == null) {
            requestFault = cause.ofRank(session.rank());
        }
        addPart(local, new Part(session, cookie, null));
    }

    public Report report(int server, int areaBytes) {
        return new Report(
                id,
                server,
                placement.servers().size(),
                placement.digest(),
                parts.length,
                areaBytes,
                sizes,
                requestFault);
    }

    public void start(Ticket ticket) {
        move(state == State.READY, State.RUNNING);
        observer.onTicket(ticket.largestBytes());
    }

    /** Until the matching {@link #onTransfersEnded}, the hosts' buffers are in use, and so the job cannot end. */
    public void onTransfersPosted() {
        openTransfers++;
    }

    public void onTransfersEnded() {
        openTransfers--;
        failIfDrained();
    }

    /** The first rank that left in mid-job, as far as this server knows. From then on, no transfer may be posted. */
    public int lostRank() {
        return lostRank;
    }

    public boolean hasLostARank() {
        return lostRank != NO_RANK;
    }

    /** Fails the running job, as soon as the cause has been announced and no transfer is open. */
    public void lose(int rank, Departures departures) {
        if (!hasLostARank()) {
            lostRank = rank;
            departures.whenAnnounced(rank, cause -> {
                lossCause = cause;
                failIfDrained();
            });
        }
    }

    public void succeed() {
        end(state == State.RUNNING && !hasLostARank(), null);
    }

    /** Fails the members that have posted. */
    public void fail(Fault cause) {
        end(state != State.DONE && state != State.FAILED, cause);
    }

    private void failIfDrained() {
        if (lossCause != null && openTransfers == 0) {
            fail(lossCause);
        }
    }

    private void addPart(int local, Part part) {
        move(
                state == State.GATHERING && parts[local] == null,
                ++posted == parts.length ? State.READY : State.GATHERING);
        parts[local] = part;
        part.session().quota().chargeRequest(part.tableEntries());
        if (state == State.READY) {
            observer.onReady();
        }
    }

    private void end(boolean allowed, @Nullable Fault cause) {
        move(allowed && openTransfers == 0, cause == null ? State.DONE : State.FAILED);
        observer.onEnded(cause);
        for (Part part : parts) {
            if (part == null) {
                continue;
            }
            part.session().quota().refundRequest(part.tableEntries());
            if (cause == null) {
                part.session().succeed(part.cookie());
            } else {
                part.session().fail(part.cookie(), cause);
            }
        }
    }

    private void move(boolean allowed, State next) {
        if (!allowed) {
            throw new IllegalStateException(id + " cannot go from " + state + " to " + next);
        }
        state = next;
    }
}
