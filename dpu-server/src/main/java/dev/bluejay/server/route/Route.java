package dev.bluejay.server.route;

import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToRoute;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One way for a job's bytes to get from its members' send buffers to their receive buffers.
 *
 * <p>A route takes over a job at its ticket, and either fails it there or calls {@link Job#start}. It brackets its use of
 * the hosts' buffers with {@link Job#onTransfersPosted} and {@link Job#onTransfersEnded}, and tells {@link Job#observer}
 * of each step. It must end the job: with {@link Job#succeed} once every local member has its data, or with {@link
 * Job#lose}. No method waits for a host.
 */
public interface Route {
    /** A job that stands still, in transfers with these ranks or else in its turn with these servers. */
    record Stall(JobId job, List<Integer> ranks, List<Integer> servers) {}

    /** All the job's servers get the same ticket, and those of jobs that span several come in one order. */
    void start(Job job, Ticket ticket);

    /** Fails the jobs that still need the data of a rank which has gone with requests open. */
    void failJobsOf(int rank);

    void onMessage(ToRoute message);

    /** Advances the jobs, and returns a count of work. */
    int poll();

    /** Whether it has no job, and owes the other servers nothing. If not, it must be polled. */
    boolean isIdle();

    /** A count that grows whenever a job advances. */
    long steps();

    /** The servers that it depends on just now. They are pinged while it does not advance. */
    List<Integer> awaitedServers();

    /** What it would be waiting for if it did not advance; null if it is idle. */
    @Nullable
    Stall findStall();
}
