package dev.bluejay.server.route;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.collective.Audit;
import dev.bluejay.server.collective.Collective;
import dev.bluejay.server.collective.Intent;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.collective.Sizes;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.event.JobObserver;
import dev.bluejay.server.order.Departures;
import dev.bluejay.server.session.Session;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One call on one server: the requests of the group's local members, and their one outcome. */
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
            Session session, int cookie, @Nullable Description description) {
        int tableEntries() {
            return description == null ? 0 : description.tableEntries();
        }
    }

    private final JobId id;
    private final Placement placement;
    private final @Nullable Part[] parts;
    private final JobObserver observer;

    private State state = State.GATHERING;
    private int posted;
    private Operation.@Nullable Kind named;
    private Intent intent = Intent.NONE;
    private Collective collective = Collective.of(intent.operation());
    private Sizes sizes = Sizes.NONE;
    private RouteChoice route;
    private boolean recoverable;
    private int holds;
    private @Nullable Fault requestFault;
    private int lostRank = NO_RANK;
    private boolean decided;
    private @Nullable Fault failure;

    /** The route is what the group allows. */
    public Job(JobId id, Placement placement, RouteChoice route, EngineObserver engineObserver) {
        this.route = route;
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

    /** What the local members have asked for so far. */
    public RouteChoice route() {
        return route;
    }

    /** That of the first sound request. If another differs, the job moves no more bytes. */
    public Operation operation() {
        return intent.operation();
    }

    /** What to call it: by its first request that names a collective, sound or not. A host's fault names none. */
    public Operation.@Nullable Kind named() {
        return named;
    }

    public Collective collective() {
        return collective;
    }

    public boolean hasPosted(int local) {
        return parts[local] != null;
    }

    public Session session(int local) {
        return requireNonNull(parts[local]).session();
    }

    public Description description(int local) {
        return requireNonNull(requireNonNull(parts[local]).description());
    }

    public Request request(int local) {
        return description(local).request;
    }

    public void add(int local, int cookie, Description description) {
        if (named == null) {
            named = description.intent.operation().kind();
            observer.onNamed(named);
        }
        if (description.fault != null) {
            addBad(local, description.session, cookie, description.fault);
            return;
        }
        if (intent.equals(Intent.NONE)) {
            intent = description.intent;
            collective = Collective.of(intent.operation());
        }
        spoilIfAny(intent.findDisagreement(description.intent));
        route = route.and(description.route);
        recoverable |= description.request.recoverable();
        sizes = sizes.plus(description.sizes);
        addPart(local, new Part(description.session, cookie, description));
    }

    public void addBad(int local, Session session, int cookie, Fault cause) {
        spoilIfAny(cause.ofRank(session.rank()));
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
                intent,
                sizes,
                route,
                recoverable,
                requestFault);
    }

    /** For a job that is ready, and whose requests are free of faults. */
    public Audit audit(long firstBlock, long endBlock) {
        return IntStream.range(0, parts.length)
                .mapToObj(local -> Audit.of(placement, local, request(local), firstBlock, endBlock))
                .reduce(Audit::plus)
                .orElseThrow();
    }

    public void start(Ticket ticket) {
        move(state == State.READY, State.RUNNING);
        observer.onTicket(ticket.largestBytes(), ticket.route().direct());
        for (int local = 0; !ticket.route().direct() && local < parts.length; local++) {
            if (!request(local).route().equals(RouteChoice.STAGED)) {
                String cause = requireNonNullElse(ticket.route().obstacle(), "other ranks asked for the staged route");
                session(local).reroute(requireNonNull(parts[local]).cookie(), cause);
            }
        }
    }

    /** Until the matching {@link #releaseBuffers}, some server may use the hosts' buffers, so the outcome must wait. */
    public void holdBuffers() {
        holds++;
    }

    public void releaseBuffers() {
        holds--;
        endIfReleased();
    }

    /** The first rank that left in mid-job, as far as this server knows. From then on, no transfer may be posted. */
    public int lostRank() {
        return lostRank;
    }

    public boolean hasLostARank() {
        return lostRank != NO_RANK;
    }

    /** Fails the running job, as soon as the cause has been announced. */
    public void lose(int rank, Departures departures) {
        if (!hasLostARank()) {
            lostRank = rank;
            departures.whenAnnounced(rank, this::fail);
        }
    }

    public void succeed() {
        decide(state == State.RUNNING && !hasLostARank(), null);
    }

    /** Fails the members that have posted. */
    public void fail(Fault cause) {
        decide(true, cause);
    }

    private void decide(boolean allowed, @Nullable Fault cause) {
        move(allowed && !decided, state);
        decided = true;
        failure = cause;
        endIfReleased();
    }

    private void endIfReleased() {
        if (decided && holds == 0) {
            end(failure);
        }
    }

    private void spoilIfAny(@Nullable Fault fault) {
        if (fault != null) {
            route = route.and(RouteChoice.STAGED);
            requestFault = requireNonNullElse(requestFault, fault);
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

    private void end(@Nullable Fault cause) {
        move(state != State.DONE && state != State.FAILED, cause == null ? State.DONE : State.FAILED);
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
