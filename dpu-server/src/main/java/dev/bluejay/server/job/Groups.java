package dev.bluejay.server.job;

import dev.bluejay.protocol.ControlMessage.Departure;
import dev.bluejay.protocol.ControlMessage.JobId;
import dev.bluejay.protocol.ControlMessage.Loss;
import dev.bluejay.protocol.ControlMessage.Rejection;
import dev.bluejay.protocol.ControlMessage.Ticket;
import dev.bluejay.protocol.ControlMessage.Withdrawal;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.server.plan.Placement;
import dev.bluejay.server.session.Session;
import dev.bluejay.server.session.SessionHandler;
import dev.bluejay.server.ticket.Coordinator;
import dev.bluejay.server.ticket.Mailbox;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers requests into jobs, reports them, and acts on the coordinator's verdicts. */
public final class Groups implements SessionHandler {
    private final Mailbox mailbox;
    private final Pipeline pipeline;
    private final Departures departures;
    private final Map<Long, Group> groups = new HashMap<>();
    private int readyJobs;

    public Groups(Mailbox mailbox, Pipeline pipeline, Departures departures) {
        this.mailbox = mailbox;
        this.pipeline = pipeline;
        this.departures = departures;
    }

    /** Whether any job waits for the coordinator's verdict. */
    public boolean awaitsVerdict() {
        return readyJobs > 0;
    }

    @Override
    public void onOpenGroup(Session session, OpenGroup open) throws ProtocolException {
        if (!open.members().contains(new Member(session.rank(), mailbox.server()))) {
            throw new ProtocolException("group " + open.group() + " does not list rank " + session.rank()
                    + " on server " + mailbox.server());
        }
        Group group = groups.get(open.group());
        if (group == null) {
            group = create(open);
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
        Job job = nextJob(group, session, request.cookie());
        if (job != null) {
            job.add(group.placement().localOf(session.rank()), session, request);
            reportIfReady(job);
        }
    }

    @Override
    public void onBadRequest(Session session, BadRequest request) throws ProtocolException {
        Group group = groupOf(session, request.group());
        Job job = nextJob(group, session, request.cookie());
        if (job != null) {
            job.addBad(group.placement().localOf(session.rank()), session, request.cookie(), request.fault());
            reportIfReady(job);
        }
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
        mailbox.send(Coordinator.SERVER, new Loss(departure));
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
        for (Group group : groups.values()) {
            breakUpIfDeserted(group);
        }
        groups.values().removeIf(Group::isSpent);
    }

    private Group create(OpenGroup open) throws ProtocolException {
        Placement placement = new Placement(open.members(), mailbox.server());
        if (placement.servers().getLast() >= mailbox.servers()) {
            throw new ProtocolException("group " + open.group() + " lists server "
                    + placement.servers().getLast() + ", but there are only " + mailbox.servers());
        }
        Group group = new Group(open.group(), placement);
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

    /** Returns the job that a request belongs to, or fails the request if its group is broken. */
    private static @Nullable Job nextJob(Group group, Session session, int cookie) {
        Fault fault = group.fault();
        if (fault != null) {
            session.fail(cookie, fault);
            return null;
        }
        return group.nextJobOf(group.placement().localOf(session.rank()));
    }

    private void reportIfReady(Job job) {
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
        }
    }
}
