package dev.bluejay.server.route;

import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.cluster.ControlMessage.ToRoute;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One way for a job's bytes to get from its members' send buffers to their receive buffers.
 *
 * <p>A route takes over a job at its ticket, and either fails it there or calls {@link Job#start}. It must then end the
 * job, with {@link Job#succeed} or {@link Job#lose}. It may move bytes before the ticket, too. Whenever it uses the
 * hosts' buffers, it brackets that with {@link Job#holdBuffers} and {@link Job#releaseBuffers}, and tells {@link
 * Job#observer} of each step. No method waits for a host.
 */
public interface Route {
    /** A job that stands still, in transfers with these ranks or else in its turn with these servers. */
    record Stall(Job job, List<Integer> ranks, List<Integer> servers) {}

    /** A local member has added its request to the job. */
    default void onPosted(Job job, int local) {}

    /**
     * Declines a job that is for another route, by its ticket alone. All the job's servers get the same ticket, and
     * those of jobs that span several come in one order.
     */
    boolean tryStart(Job job, Ticket ticket);

    /** The job will not run here, as it has failed before its ticket or takes another route. */
    default void letGo(Job job) {}

    /** Whether it knows a job by this group's name, which must then not be given to another. */
    default boolean knowsGroup(long group) {
        return false;
    }

    /** Fails the running jobs that still need a rank which has gone with requests open. */
    void failJobsOf(int rank);

    default void onMessage(ToRoute message) {}

    /** The run is over. The route takes only the turns that other servers count on. */
    default void stop() {}

    /** Advances the jobs, and returns a count of work. */
    int poll(long nowNs);

    /** Whether nothing is under way, and it owes the other servers nothing. If not, it must be polled. */
    boolean isIdle();

    /** Whether another server's message could give it work, though it is idle. */
    default boolean awaitsMessages() {
        return false;
    }

    /** A count that grows whenever a job advances. */
    long steps();

    /** The servers needed by those jobs that have not advanced since the last call. They will be pinged. */
    List<Integer> findStalledServers();

    /** What it would be waiting for if it did not advance; null if it is idle. */
    @Nullable
    Stall findStall();
}
