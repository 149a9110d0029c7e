package dev.bluejay.server.group;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.server.cluster.ControlMessage.Answer;
import dev.bluejay.server.cluster.ControlMessage.Arrival;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Question;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.SessionEnded;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.Withdrawal;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.server.order.Coordinator;
import dev.bluejay.server.order.Departures;
import dev.bluejay.server.route.Description;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Route;
import dev.bluejay.server.session.Session;
import dev.bluejay.server.session.SessionHandler;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the local members' requests into a job, reports it to the coordinator once all have posted, and acts on the
 * verdict: a ticket hands the job to the route, and a rejection fails it.
 */
public final class Groups implements SessionHandler {
    private final Mailbox mailbox;
    private final Route route;
    private final int areaBytes;
    private final Departures departures;
    private final EngineObserver observer;
    private final Map<Long, Group> groups = new HashMap<>();
    private int readyJobs;

    /** The area is what this server can send in one chunk. */
    public Groups(Mailbox mailbox, Route route, int areaBytes, Departures departures, EngineObserver observer) {
        this.mailbox = mailbox;
        this.route = route;
        this.areaBytes = areaBytes;
        this.departures = departures;
        this.observer = observer;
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
        Group group = groupOf(session, request.group());
        int member = group.placement().localOf(session.rank());
        Description description = new Description(group.placement(), member, session, request);
        if (request.keep()) {
            group.keep(member, description);
        }
        gather(session, group, request.cookie(), (job, local) -> job.add(local, request.cookie(), description));
    }

    @Override
    public void onRepeat(Session session, Repeat repeat) throws ProtocolException {
        Group group = groupOf(session, repeat.group());
        int member = group.placement().localOf(session.rank());
        Description kept = group.kept(member);
        Fault fault = group.keptFault(member);
        if (kept != null) {
            gather(session, group, repeat.cookie(), (job, local) -> job.add(local, repeat.cookie(), kept));
        } else if (fault != null) {
            onBadRequest(session, new BadRequest(repeat.cookie(), repeat.group(), fault));
        } else {
            throw new ProtocolException("group " + repeat.group() + " has no request to repeat");
        }
    }

    @Override
    public void onBadRequest(Session session, BadRequest bad) throws ProtocolException {
        Group group = groupOf(session, bad.group());
        if (bad.keep()) {
            group.keepFault(group.placement().localOf(session.rank()), bad.fault());
        }
        gather(session, group, bad.cookie(), (job, local) -> job.addBad(local, session, bad.cookie(), bad.fault()));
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
        mailbox.send(Coordinator.SERVER, new SessionEnded(mailbox.server(), departure));
    }

    public void onTicket(Ticket ticket) {
        Group group = groups.get(ticket.job().group());
        if (group != null) {
            group.onTicket(ticket);
        }
        Job job = take(ticket.job());
        if (job != null && !route.tryStart(job, ticket)) {
            throw new IllegalStateException("no route takes " + ticket);
        }
    }

    /** A job that has gone has been withdrawn, which ends the questions. */
    public void onQuestion(Question question) {
        Group group = groups.get(question.job().group());
        Job job = group == null ? null : group.find(question.job().sequence());
        if (job != null) {
            Answer answer = new Answer(job.id(), job.audit(question.first(), question.end()));
            mailbox.send(Coordinator.of(job.placement().servers()), answer);
        }
    }

    public void onRejection(Rejection rejection) {
        Job job = take(rejection.job());
        if (job != null) {
            fail(job, rejection.fault());
        }
    }

    public void onDeparture(Departure departure) {
        departures.add(departure);
        if (departure.manner() == Departure.Manner.BUSY) {
            route.failJobsOf(departure.rank());
        }
        for (Group group : List.copyOf(groups.values())) {
            breakUpIfAMemberHasGone(group);
            forgetIfSpent(group);
        }
    }

    public Collection<Group> all() {
        return groups.values();
    }

    public @Nullable Group find(long id) {
        return groups.get(id);
    }

    private Group create(OpenGroup open, Session session) throws ProtocolException {
        Placement placement = new Placement(open.members(), mailbox.server());
        if (placement.servers().getLast() >= mailbox.servers()) {
            throw new ProtocolException("group " + open.group() + " lists server "
                    + placement.servers().getLast() + ", but there are only " + mailbox.servers());
        }
        if (route.knowsGroup(open.group()) && departures.firstAmong(open.members()) == null) {
            throw new ProtocolException("group " + open.group() + " was opened twice");
        }
        Group group = new Group(open.group(), placement, session.quota());
        breakUpIfAMemberHasGone(group);
        return group;
    }

    private Group groupOf(Session session, long id) throws ProtocolException {
        Group group = groups.get(id);
        if (group == null || !group.isOpenTo(group.placement().localOf(session.rank()))) {
            throw new ProtocolException("group " + id + " is not open to rank " + session.rank());
        }
        return group;
    }

    /** Adds a member's n-th request to its group's n-th job, and reports that once all local members have posted. */
    private void gather(Session session, Group group, int cookie, ObjIntConsumer<Job> adder) {
        Fault fault = group.fault();
        if (fault != null) {
            session.fail(cookie, fault);
            return;
        }
        int local = group.placement().localOf(session.rank());
        Job job = group.nextJobOf(local, observer);
        adder.accept(job, local);
        route.onPosted(job, local);
        if (job.state() == Job.State.READY) {
            readyJobs++;
            mailbox.send(Coordinator.of(job.placement().servers()), job.report(mailbox.server(), areaBytes));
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

    private void breakUpIfAMemberHasGone(Group group) {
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
            fail(job, fault);
        }
    }

    private void fail(Job job, Fault cause) {
        route.letGo(job);
        job.fail(cause);
    }

    private void forgetIfSpent(Group group) {
        if (group.isSpent()) {
            groups.remove(group.id());
            group.onForgotten();
        }
    }
}
