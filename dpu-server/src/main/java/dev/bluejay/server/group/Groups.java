package dev.bluejay.server.group;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.server.cluster.ControlMessage.Arrival;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Loss;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.Withdrawal;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.observe.status.Snapshot;
import dev.bluejay.server.order.Coordinator;
import dev.bluejay.server.route.Departures;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Ledger;
import dev.bluejay.server.route.staged.Pipeline;
import dev.bluejay.server.session.Session;
import dev.bluejay.server.session.SessionHandler;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Gathers requests into jobs, reports them, and acts on the coordinator's verdicts. */
public final class Groups implements SessionHandler {
    private final Mailbox mailbox;
    private final Pipeline pipeline;
    private final Departures departures;
    private final Ledger ledger;
    private final Map<Long, Group> groups = new HashMap<>();
    private final Set<List<Integer>> teams = new HashSet<>();
    private int readyJobs;

    public Groups(Mailbox mailbox, Pipeline pipeline, Departures departures, Ledger ledger) {
        this.ledger = ledger;
        this.mailbox = mailbox;
        this.pipeline = pipeline;
        this.departures = departures;
    }

    /** Whether any job waits for the coordinator's verdict. */
    public boolean awaitsVerdict() {
        return readyJobs > 0;
    }

    @Override
    public void onClaim(int rank, int ranks) {
        mailbox.send(Coordinator.SERVER, new Arrival(mailbox.server(), rank, ranks));
    }

    @Override
    public void onOpenGroup(Session session, OpenGroup open) throws ProtocolException {
        if (!open.members().contains(new Member(session.rank(), mailbox.server()))) {
            throw new ProtocolException("group " + open.group() + " does not list rank " + session.rank()
                    + " on server " + mailbox.server());
        }
        Group group = groups.get(open.group());
        if (group == null) {
            group = create(open, session);
            groups.put(open.group(), group);
        }
        if (!group.placement().members().equals(open.members())) {
            throw new ProtocolException("group " + open.group() + " was opened before with other members");
        }
        if (!group.tryJoin(group.placement().localOf(session.rank()))) {
            throw new ProtocolException("group " + open.group() + " was opened twice");
        }
    }

    @Override
    public void onRequest(Session session, Request request) throws ProtocolException {
        gather(session, request.group(), request.cookie(), (job, local) -> job.add(local, session, request));
    }

    @Override
    public void onBadRequest(Session session, BadRequest bad) throws ProtocolException {
        gather(
                session,
                bad.group(),
                bad.cookie(),
                (job, local) -> job.addBad(local, session, bad.cookie(), bad.fault()));
    }

    @Override
    public void onCloseGroup(Session session, long id) throws ProtocolException {
        Group group = groupOf(session, id);
        group.leave(group.placement().localOf(session.rank()));
        forgetIfSpent(group);
    }

    @Override
    public void onEnded(Session session, Departure departure) {
        for (Group group : groups.values()) {
            int local = group.placement().localOf(session.rank());
            if (local >= 0) {
                group.leave(local);
            }
        }
        mailbox.send(Coordinator.SERVER, new Loss(mailbox.server(), departure));
    }

    public void onTicket(Ticket ticket) {
        Job job = take(ticket.job());
        if (job != null) {
            pipeline.add(job, ticket);
        }
    }

    public void onRejection(Rejection rejection) {
        Job job = take(rejection.job());
        if (job != null) {
            job.fail(rejection.fault());
        }
    }

    public void onDeparture(Departure departure) {
        departures.add(departure);
        if (departure.manner() == Departure.Manner.BUSY) {
            pipeline.spoilJobsOf(departure.rank());
        }
        for (Group group : List.copyOf(groups.values())) {
            breakUpIfDeserted(group);
            forgetIfSpent(group);
        }
    }

    /** How far the ranks here have come in each group. If there are too many, those with a waiting job go first. */
    public List<Snapshot.Posts> posts() {
        return groups.values().stream()
                .sorted(Comparator.comparing(group -> group.oldestWaiting() == null))
                .limit(Snapshot.MOST_GROUPS)
                .map(Group::posts)
                .toList();
    }

    public Collection<Group> all() {
        return groups.values();
    }

    @Nullable
    public Job findWaiting(JobId job) {
        Group group = groups.get(job.group());
        return group == null ? null : group.findWaiting(job.sequence());
    }

    /** The ranks here that have posted to a job. */
    public List<Integer> postedTo(JobId job) {
        Group group = groups.get(job.group());
        return group == null ? List.of() : group.postedTo(job.sequence());
    }

    private Group create(OpenGroup open, Session session) throws ProtocolException {
        Placement placement = new Placement(open.members(), mailbox.server());
        if (placement.servers().getLast() >= mailbox.servers()) {
            throw new ProtocolException("group " + open.group() + " lists server "
                    + placement.servers().getLast() + ", but there are only " + mailbox.servers());
        }
        if (teams.size() == Limits.TEAMS && !teams.contains(placement.servers())) {
            throw new ProtocolException(
                    "a run's groups may span at most " + Limits.TEAMS + " different sets of servers");
        }
        teams.add(placement.servers());
        Group group = new Group(open.group(), placement, session.allowance());
        breakUpIfDeserted(group);
        return group;
    }

    private Group groupOf(Session session, long id) throws ProtocolException {
        Group group = groups.get(id);
        if (group == null || !group.isOpenTo(group.placement().localOf(session.rank()))) {
            throw new ProtocolException("group " + id + " is not open to rank " + session.rank());
        }
        return group;
    }

    /** Adds a request to the job that it belongs to, or fails it if its group is broken. */
    private void gather(Session session, long id, int cookie, ObjIntConsumer<Job> adder) throws ProtocolException {
        Group group = groupOf(session, id);
        Fault fault = group.fault();
        if (fault != null) {
            session.fail(cookie, fault);
            return;
        }
        int local = group.placement().localOf(session.rank());
        Job job = group.nextJobOf(local, ledger);
        adder.accept(job, local);
        if (job.state() == Job.State.READY) {
            readyJobs++;
            mailbox.send(Coordinator.of(job.placement().servers()), job.report(mailbox.server(), pipeline.areaBytes()));
        }
    }

    private @Nullable Job take(JobId id) {
        Group group = groups.get(id.group());
        Job job = group == null ? null : group.take(id.sequence());
        if (group != null && job != null) {
            readyJobs--;
            forgetIfSpent(group);
        }
        return job;
    }

    private void breakUpIfDeserted(Group group) {
        Fault fault =
                group.fault() == null ? departures.firstAmong(group.placement().members()) : null;
        if (fault == null) {
            return;
        }
        for (Job job : group.breakUp(fault)) {
            if (job.state() == Job.State.READY) {
                readyJobs--;
                mailbox.send(Coordinator.of(job.placement().servers()), new Withdrawal(job.id()));
            }
            job.fail(fault);
        }
    }

    private void forgetIfSpent(Group group) {
        if (group.isSpent()) {
            groups.remove(group.id());
            group.onForgotten();
        }
    }
}
