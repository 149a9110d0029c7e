package dev.bluejay.server.group;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.route.Description;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.session.SessionQuota;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One host communicator, and those of its jobs that have no verdict yet. Requests match in the order of posting. */
public final class Group {
    private final long id;
    private final Placement placement;
    private final SessionQuota payer;
    private final long[] nextSequence;
    private final @Nullable Description[] kept;
    private final @Nullable Fault[] keptFaults;
    private final BitSet joined = new BitSet();
    private final BitSet open = new BitSet();
    private final Map<Long, Job> waiting = new LinkedHashMap<>();
    private RouteChoice allowedRoute = RouteChoice.DIRECT;
    private @Nullable Fault fault;

    /** The group counts against the quota of the session that opened it first, for as long as it is kept. */
    Group(long id, Placement placement, SessionQuota payer) {
        this.payer = payer;
        payer.chargeGroup(placement.members().size());
        this.id = id;
        this.placement = placement;
        nextSequence = new long[placement.locals()];
        kept = new Description[placement.locals()];
        keptFaults = new Fault[placement.locals()];
    }

    public long id() {
        return id;
    }

    public Placement placement() {
        return placement;
    }

    /** Why no job of this group can run any more. */
    @Nullable
    Fault fault() {
        return fault;
    }

    /** Declines a member that has joined before. */
    boolean tryJoin(int local) {
        if (joined.get(local)) {
            return false;
        }
        joined.set(local);
        open.set(local);
        return true;
    }

    boolean isOpenTo(int local) {
        return local >= 0 && open.get(local);
    }

    void leave(int local) {
        open.clear(local);
        keep(local, null);
    }

    /** Replaces the request that this member may repeat. */
    void keep(int local, @Nullable Description description) {
        Description before = kept[local];
        if (before != null) {
            before.onDropped();
        }
        if (description != null) {
            description.onKept();
        }
        kept[local] = description;
        keptFaults[local] = null;
    }

    /** Replaces it with one that has no description, only a fault. */
    void keepFault(int local, Fault cause) {
        keep(local, null);
        keptFaults[local] = cause;
    }

    @Nullable
    Fault keptFault(int local) {
        return keptFaults[local];
    }

    @Nullable
    Description kept(int local) {
        return kept[local];
    }

    /** The job that this member's next request belongs to. */
    Job nextJobOf(int local, EngineObserver observer) {
        long sequence = nextSequence[local]++;
        Job job = waiting.get(sequence);
        if (job == null) {
            job = new Job(new JobId(id, sequence), placement, allowedRoute, observer);
            waiting.put(sequence, job);
        }
        return job;
    }

    public @Nullable Job oldestWaiting() {
        return waiting.isEmpty() ? null : waiting.values().iterator().next();
    }

    public boolean isWaiting(long sequence) {
        return waiting.containsKey(sequence);
    }

    /** How many requests a local member has posted. */
    public long postsOf(int local) {
        return nextSequence[local];
    }

    /** A group that has met an obstacle stays on the staged route. */
    void onTicket(Ticket ticket) {
        if (ticket.route().obstacle() != null) {
            allowedRoute = ticket.route();
        }
    }

    void onForgotten() {
        payer.refundGroup(placement.members().size());
    }

    @Nullable
    Job find(long sequence) {
        return waiting.get(sequence);
    }

    /** Gives up a job whose verdict has come, unless a departure has taken it first. */
    @Nullable
    Job take(long sequence) {
        return waiting.remove(sequence);
    }

    /** Ends the group, and gives up all its waiting jobs. */
    List<Job> breakUp(Fault cause) {
        fault = cause;
        List<Job> jobs = List.copyOf(waiting.values());
        waiting.clear();
        return jobs;
    }

    /** Whether the server can forget the group. A broken one is found broken again if a late member opens it. */
    boolean isSpent() {
        return waiting.isEmpty() && open.isEmpty() && (fault != null || joined.cardinality() == placement.locals());
    }
}
