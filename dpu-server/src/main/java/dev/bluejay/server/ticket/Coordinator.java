package dev.bluejay.server.ticket;

import dev.bluejay.protocol.ControlMessage;
import dev.bluejay.protocol.ControlMessage.Departure;
import dev.bluejay.protocol.ControlMessage.JobId;
import dev.bluejay.protocol.ControlMessage.Loss;
import dev.bluejay.protocol.ControlMessage.Report;
import dev.bluejay.protocol.ControlMessage.Stop;
import dev.bluejay.protocol.ControlMessage.ToCoordinator;
import dev.bluejay.protocol.ControlMessage.Withdrawal;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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

    private final Mailbox mailbox;
    private final Map<JobId, Tally> tallies = new HashMap<>();
    private final BitSet departed = new BitSet();
    private long nextTicket;
    private boolean stopped;

    public Coordinator(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    /** Which server coordinates a group. One that waits for no other server can order its jobs by itself. */
    public static int of(List<Integer> servers) {
        return servers.size() == 1 ? servers.getFirst() : SERVER;
    }

    public void onMessage(ToCoordinator message) {
        if (stopped) {
            return;
        }
        switch (message) {
            case Report report -> onReport(report);
            case Withdrawal withdrawal -> tallies.remove(withdrawal.job());
            case Loss loss -> onLoss(loss.departure());
        }
    }

    /** Ends the run. */
    public void stop() {
        if (!stopped) {
            stopped = true;
            mailbox.broadcast(new Stop());
        }
    }

    private void onReport(Report report) {
        Tally tally = tallies.computeIfAbsent(report.job(), _ -> new Tally());
        tally.add(report);
        if (tally.isComplete()) {
            tallies.remove(report.job());
            ControlMessage verdict = tally.verdict(nextTicket++);
            for (Report each : tally.reports()) {
                mailbox.send(each.server(), verdict);
            }
        }
    }

    private void onLoss(Departure departure) {
        departed.set(departure.rank());
        if (departed.nextClearBit(0) >= departure.ranks()) {
            stop();
        } else {
            mailbox.broadcast(departure);
        }
    }
}
