package dev.bluejay.server.order;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Rejection;
import dev.bluejay.server.cluster.ControlMessage.Report;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.collective.Sizes;
import dev.bluejay.server.route.staged.Plan;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reports on one job, and what follows from them. */
final class Tally {
    private final List<Report> reports = new ArrayList<>();
    private Sizes sizes = Sizes.NONE;
    private int mostLocals;
    private int areaBytes = Integer.MAX_VALUE;
    private @Nullable Fault fault;

    void add(Report report) {
        reports.add(report);
        sizes = sizes.plus(report.sizes());
        mostLocals = Math.max(mostLocals, report.localMembers());
        areaBytes = Math.min(areaBytes, report.areaBytes());
        if (report.membersDigest() != reports.getFirst().membersDigest()) {
            fault = Fault.badRequest("the ranks disagree about who is in their group");
        } else if (fault == null) {
            fault = report.fault();
        }
    }

    List<Report> reports() {
        return reports;
    }

    boolean isComplete() {
        return reports.size() == reports.getFirst().servers();
    }

    ControlMessage verdict(long ticketNumber) {
        JobId job = reports.getFirst().job();
        Fault found = fault != null ? fault : findDisagreement();
        if (found != null) {
            return new Rejection(job, found);
        }
        Plan plan = Plan.choose(reports.size(), mostLocals, areaBytes, sizes.largestBytes());
        if (plan == null) {
            return new Rejection(
                    job,
                    new Fault(
                            Fault.Kind.NO_MEMORY,
                            "staging is too small for " + mostLocals + " ranks on one server; raise --staging"));
        }
        return new Ticket(job, ticketNumber, sizes.even(), plan.largestBytes(), plan.sliceBytes(), plan.windowPeers());
    }

    private @Nullable Fault findDisagreement() {
        if (sizes.even() && sizes.smallestBytes() != sizes.largestBytes()) {
            return new Fault(
                    Fault.Kind.SIZES_DISAGREE,
                    "sizes disagree: rank " + sizes.smallestRank() + " has blocks of " + sizes.smallestBytes()
                            + " bytes, and rank " + sizes.largestRank() + " of " + sizes.largestBytes());
        }
        if (sizes.balance() != 0) {
            return new Fault(
                    Fault.Kind.SIZES_DISAGREE,
                    "sizes disagree: some rank's send count is not the count that its peer receives");
        }
        return null;
    }
}
