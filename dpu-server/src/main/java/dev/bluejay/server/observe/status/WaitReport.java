package dev.bluejay.server.observe.status;

import dev.bluejay.protocol.Operation;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.proto.PostCounts;
import dev.bluejay.server.observe.proto.RunStatus;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.proto.Wait;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** Whom one job waits for, merged over its servers. */
public final class WaitReport {
    private static final int MOST_RUNS = 32;

    public final JobId job;
    public final BitSet ranksToPost = new BitSet();
    public final BitSet ranksToTransfer = new BitSet();

    /** Those that the job needs, where no rank can be named. */
    public final BitSet servers = new BitSet();

    private String collective = JobRecord.UNKNOWN;
    private long seconds;

    WaitReport(JobId job) {
        this.job = job;
    }

    /** The longest comes first. A job whose ticket is on its way waits for nobody. */
    public static List<WaitReport> findIn(RunStatus status) {
        Map<Integer, Snapshot> byServer = new HashMap<>();
        status.getSnapshotsList().forEach(state -> byServer.put(state.getServer(), state));
        Map<JobId, WaitReport> byJob = new HashMap<>();
        for (Snapshot state : byServer.values()) {
            state.getWaitingList().forEach(wait -> reportOn(wait, byJob).addUnposted(wait, byServer));
            if (state.hasStall()) {
                reportOn(state.getStall(), byJob).addStall(state.getStall(), byServer);
            }
        }
        return byJob.values().stream()
                .filter(WaitReport::namesAnyone)
                .sorted(Comparator.<WaitReport>comparingLong(report -> -report.seconds)
                        .thenComparingLong(report -> report.job.group()))
                .toList();
    }

    /** As in "rank 3" or "servers 0-7, 12". */
    public static String list(String noun, BitSet numbers) {
        StringJoiner text = new StringJoiner(", ", noun + (numbers.cardinality() == 1 ? " " : "s "), "");
        int first = numbers.nextSetBit(0);
        for (int runs = 0; first >= 0 && runs < MOST_RUNS; runs++) {
            int last = numbers.nextClearBit(first) - 1;
            text.add(first == last ? Integer.toString(first) : first + "-" + last);
            first = numbers.nextSetBit(last + 1);
        }
        return first < 0
                ? text.toString()
                : text + " and " + numbers.get(first, numbers.length()).cardinality() + " more";
    }

    public long seconds() {
        return seconds;
    }

    public String collective() {
        return collective;
    }

    public String describe() {
        return describe(seconds == 0 ? "waits" : "has waited " + seconds + " s");
    }

    String describe(String howLong) {
        StringJoiner causes = new StringJoiner(", and for ");
        if (!ranksToPost.isEmpty()) {
            causes.add(list("rank", ranksToPost) + " to post");
        }
        if (!ranksToTransfer.isEmpty()) {
            causes.add(list("rank", ranksToTransfer) + " to let data through");
        }
        if (!servers.isEmpty()) {
            causes.add(list("server", servers));
        }
        String aside = collective.equals(JobRecord.collective(Operation.Kind.ALLTOALL)) ? "" : " (" + collective + ")";
        return "call " + (job.sequence() + 1) + " on group " + job.group() + aside + " " + howLong + " for " + causes;
    }

    /** The first server that knows the collective names it. */
    void name(String itsCollective) {
        if (collective.equals(JobRecord.UNKNOWN)) {
            collective = itsCollective;
        }
    }

    boolean namesAnyone() {
        return !ranksToPost.isEmpty() || !ranksToTransfer.isEmpty() || !servers.isEmpty();
    }

    private static WaitReport reportOn(Wait wait, Map<JobId, WaitReport> byJob) {
        WaitReport report = byJob.computeIfAbsent(new JobId(wait.getGroup(), wait.getSequence()), WaitReport::new);
        report.seconds = Math.max(report.seconds, wait.getSeconds());
        report.name(wait.getCollective());
        return report;
    }

    private void addUnposted(Wait wait, Map<Integer, Snapshot> byServer) {
        for (int member = 0; member < wait.getRanksCount(); member++) {
            int rank = wait.getRanks(member);
            int server = wait.getServers(member);
            Optional.ofNullable(byServer.get(server))
                    .flatMap(state -> postsOf(rank, state))
                    .ifPresentOrElse(
                            posts -> ranksToPost.set(rank, posts <= job.sequence()), () -> servers.set(server));
        }
    }

    /** All of a team wait for each other, so servers are named only if silent, or if no rank is to blame. */
    private void addStall(Wait stall, Map<Integer, Snapshot> byServer) {
        stall.getRanksList().forEach(ranksToTransfer::set);
        boolean explained = !byServer.keySet().containsAll(stall.getServersList())
                || byServer.values().stream().anyMatch(state -> state.getStall().getRanksCount() > 0);
        stall.getServersList().stream()
                .filter(server -> !explained || !byServer.containsKey(server))
                .forEach(servers::set);
    }

    /** A server that does not list the group has not heard of it, unless its list was cut short. */
    private Optional<Long> postsOf(int rank, Snapshot state) {
        for (PostCounts posts : state.getGroupsList()) {
            if (posts.getGroup() == job.group()) {
                int local = posts.getRanksList().indexOf(rank);
                return Optional.of(local < 0 ? 0 : posts.getRequests(local));
            }
        }
        return state.getOmitsGroups() ? Optional.empty() : Optional.of(0L);
    }
}
