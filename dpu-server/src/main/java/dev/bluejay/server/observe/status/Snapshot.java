package dev.bluejay.server.observe.status;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import java.util.List;
import java.util.Map;

/**
 * One server's state at one moment.
 *
 * @param timeNs on that server's own clock
 * @param sessions the ranks whose sessions are open
 * @param busyBytes the part of staging that holds chunks
 */
public record Snapshot(
        int server,
        long timeNs,
        List<Integer> sessions,
        Counts counts,
        long stagingBytes,
        long busyBytes,
        List<Posts> groups,
        List<Waiting> waiting,
        List<Stall> stalls) {
    /** A snapshot with this many groups may have left some out. */
    public static final int MOST_GROUPS = 256;

    static final int MOST_WAITING = 16;

    /** The jobs in each state, and the bytes read from hosts and written to them, since the server's start. */
    public record Counts(
            long gathering, long ready, long running, long done, long failed, long readBytes, long writtenBytes) {}

    /** How many requests each of the server's own members has posted to a group. */
    public record Posts(long group, Map<Integer, Long> byRank) {}

    /** A group's oldest job that has no ticket. */
    public record Waiting(JobId job, long seconds, List<Member> members) {}

    /**
     * A job that has a ticket and stands still, either in transfers with these ranks or in its turn with these servers.
     */
    public record Stall(JobId job, long seconds, List<Integer> ranks, List<Integer> servers) {}
}
