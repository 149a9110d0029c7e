package dev.bluejay.server.order;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.server.cluster.ControlMessage.Answer;
import dev.bluejay.server.cluster.ControlMessage.Arrival;
import dev.bluejay.server.cluster.ControlMessage.Departure;
import dev.bluejay.server.cluster.ControlMessage.Exit;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.SessionEnded;
import dev.bluejay.server.cluster.ControlMessage.Stop;
import dev.bluejay.server.cluster.ControlMessage.Stopped;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToCoordinator;
import dev.bluejay.server.cluster.ControlMessage.Withdrawal;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.collective.Sizes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts jobs and departures in one order for all servers.
 *
 * <p>MPI collectives cannot be cancelled, so a job may start only when every one of its servers is sure to take part.
 * Each server hears the coordinator's messages in the order of their sending. So all see a ticket before a departure,
 * and run that job, or all see it after, and have already failed it.
 */
public final class Coordinator {
    /** The server that coordinates the run. */
    public static final int SERVER = 0;

    private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);

    /**
     * At a run's end all ranks leave within moments, and telling every server of each would be ranks × servers
     * messages.
     */
    private static final long GOODBYE_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private record Goodbye(Departure departure, long heardNs) {}

    private final Mailbox mailbox;
    private final Duration peerTimeout;
    private final Map<JobId, List<Report>> reportsByJob = new HashMap<>();
    private final Map<JobId, Inquiry> inquiries = new HashMap<>();
    private final Roster roster = new Roster();
    private final ArrayDeque<Goodbye> goodbyes = new ArrayDeque<>();
    private long lastDepartureNs;
    private long nextTicket;
    private boolean stopped;
    private int stoppedServers;

    public Coordinator(Mailbox mailbox, Duration peerTimeout) {
        this.mailbox = mailbox;
        this.peerTimeout = peerTimeout;
    }

    /** Which server coordinates a group. One that waits for no other server can order its jobs by itself. */
    public static int of(List<Integer> servers) {
        return servers.size() == 1 ? servers.getFirst() : SERVER;
    }

    public void onMessage(ToCoordinator message, long nowNs) {
        switch (message) {
            case Stopped _ -> onStopped();
            case ToCoordinator _ when stopped -> {}
            case Report report -> onReport(report);
            case Answer answer ->
                inquiries.computeIfPresent(answer.job(), (_, inquiry) -> inquiry.onAnswer(answer) ? null : inquiry);
            case Withdrawal withdrawal -> {
                reportsByJob.remove(withdrawal.job());
                inquiries.remove(withdrawal.job());
            }
            case Arrival arrival ->
                mailbox.send(arrival.server(), new Admission(arrival.rank(), roster.tryAdmit(arrival)));
            case SessionEnded ended -> onSessionEnded(ended, nowNs);
        }
    }

    /** Announces the goodbyes that are due, and ends a run whose program has gone without all its ranks having come. */
    public int poll(long nowNs) {
        int work = 0;
        for (; !goodbyes.isEmpty() && nowNs - goodbyes.element().heardNs() >= GOODBYE_DELAY_NS; work++) {
            mailbox.broadcast(goodbyes.remove().departure());
        }
        if (!stopped && roster.allHaveGone() && nowNs - lastDepartureNs >= peerTimeout.toNanos()) {
            LOG.warn("stopping, since {} ranks never connected and the others have gone", roster.neverCame());
            stop();
            work++;
        }
        return work;
    }

    /** Ends the run. */
    public void stop() {
        if (!stopped) {
            stopped = true;
            goodbyes.clear();
            mailbox.broadcast(new Stop());
        }
    }

    private void onReport(Report report) {
        List<Report> reports = reportsByJob.computeIfAbsent(report.job(), _ -> new ArrayList<>());
        reports.add(report);
        if (reports.size() == reports.getFirst().servers()) {
            reportsByJob.remove(report.job());
            ControlMessage verdict = judge(reports);
            if (verdict instanceof Rejection rejection && needsInquiry(rejection, reports)) {
                inquiries.put(report.job(), new Inquiry(mailbox, reports));
                return;
            }
            for (Report each : reports) {
                mailbox.send(each.server(), verdict);
            }
        }
    }

    /** Hosts redo a recoverable call, and are better served by a quick rejection than by an exact one. */
    private static boolean needsInquiry(Rejection rejection, List<Report> reports) {
        return rejection.fault().equals(Sizes.IMBALANCE)
                && reports.stream().noneMatch(report -> report.recoverable() || report.fault() != null);
    }

    /** Returns a ticket or a rejection, given the reports of all the job's servers. */
    private ControlMessage judge(List<Report> reports) {
        Report first = reports.getFirst();
        Sizes sizes = Sizes.NONE;
        RouteChoice route = RouteChoice.DIRECT;
        boolean recoverable = false;
        long mostBytes = 0;
        int mostLocals = 0;
        int areaBytes = Integer.MAX_VALUE;
        Fault fault = null;
        for (Report report : reports) {
            if (report.membersDigest() != first.membersDigest()) {
                return new Rejection(first.job(), Fault.badRequest("the ranks disagree about who is in their group"));
            }
            sizes = sizes.plus(report.sizes());
            route = route.and(report.route());
            recoverable |= report.recoverable();
            mostBytes = Math.max(
                    mostBytes,
                    Math.max(report.sizes().sentBytes(), report.sizes().receivedBytes()));
            mostLocals = Math.max(mostLocals, report.localMembers());
            areaBytes = Math.min(areaBytes, report.areaBytes());
            fault = fault == null ? report.fault() : fault;
        }
        for (int i = 1; fault == null && i < reports.size(); i++) {
            fault = first.intent().findDisagreement(reports.get(i).intent());
        }
        fault = fault == null ? sizes.findDisagreement() : fault;
        return fault == null
                ? new Ticket(
                        first.job(),
                        nextTicket++,
                        route,
                        recoverable,
                        sizes.even(),
                        sizes.largestBytes(),
                        mostBytes,
                        mostLocals,
                        areaBytes)
                : new Rejection(first.job(), fault);
    }

    private void onSessionEnded(SessionEnded ended, long nowNs) {
        if (!roster.tryDismiss(ended)) {
            return;
        }
        lastDepartureNs = nowNs;
        if (roster.allHaveGone() && roster.neverCame() == 0) {
            stop();
        } else if (ended.departure().manner() == Departure.Manner.FINISHED) {
            goodbyes.add(new Goodbye(ended.departure(), nowNs));
        } else {
            mailbox.broadcast(ended.departure());
        }
    }

    private void onStopped() {
        if (++stoppedServers == mailbox.servers()) {
            mailbox.broadcast(new Exit());
        }
    }
}
