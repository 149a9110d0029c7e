package dev.bluejay.server.route.staged;

import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.route.Job;

/** A job with what it needs to be cut into chunks. All that changes as it runs is in the job, or in the route. */
record RunningJob(Job job, Ticket ticket, Plan plan, Team team) {
    /** Whether every share of every chunk, a server's own too, has one size on all servers. */
    boolean hasEqualShares() {
        return ticket.even()
                && !job.collective().sharesBlocks()
                && job.placement().isBalanced()
                && plan.windows() == 1
                && plan.regroups();
    }
}
