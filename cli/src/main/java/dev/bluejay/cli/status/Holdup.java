package dev.bluejay.cli.status;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.observe.Survey;
import dev.bluejay.server.observe.status.Ranks;
import dev.bluejay.server.observe.status.Snapshot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whom one job waits for, merged over its servers. */
final class Holdup {
    final JobId job;
    final BitSet ranksToPost = new BitSet();
    final BitSet ranksToTransfer = new BitSet();

    /** Those that the job needs, where no rank can be named. */
    final BitSet servers = new BitSet();

    long seconds;

    private Holdup(JobId job) {
        this.job = job;
    }

    /** The longest comes first. A job whose ticket is on its way waits for nobody. */
    static List<Holdup> findIn(Survey survey) {
        Map<Integer, Snapshot> byServer = new HashMap<>();
        survey.answers().forEach(answer -> byServer.put(answer.snapshot().server(), answer.snapshot()));
        Map<JobId, Holdup> byJob = new HashMap<>();
        for (Snapshot state : byServer.values()) {
            state.waiting()
                    .forEach(waiting ->
                            byJob.computeIfAbsent(waiting.job(), Holdup::new).add(waiting, byServer));
            state.stalls()
                    .forEach(stall ->
                            byJob.computeIfAbsent(stall.job(), Holdup::new).add(stall, byServer));
        }
        return byJob.values().stream()
                .filter(holdup -> !holdup.causes().isEmpty())
                .sorted(Comparator.<Holdup>comparingLong(holdup -> -holdup.seconds)
                        .thenComparingLong(holdup -> holdup.job.group()))
                .toList();
    }

    String describe() {
        return "call " + (job.sequence() + 1) + " on group " + job.group()
                + (seconds == 0 ? " waits" : " has waited " + seconds + " s") + " for "
                + String.join(", and for ", causes());
    }

    private List<String> causes() {
        List<String> causes = new ArrayList<>();
        if (!ranksToPost.isEmpty()) {
            causes.add(Ranks.describe(ranksToPost) + " to post");
        }
        if (!ranksToTransfer.isEmpty()) {
            causes.add(Ranks.describe(ranksToTransfer) + " to let data through");
        }
        if (!servers.isEmpty()) {
            causes.add(Ranks.describe("server", servers));
        }
        return causes;
    }

    private void add(Snapshot.Waiting waiting, Map<Integer, Snapshot> byServer) {
        seconds = Math.max(seconds, waiting.seconds());
        for (Member member : waiting.members()) {
            Optional.ofNullable(byServer.get(member.server()))
                    .flatMap(state -> postsOf(member.rank(), state))
                    .ifPresentOrElse(
                            posts -> ranksToPost.set(member.rank(), posts <= job.sequence()),
                            () -> servers.set(member.server()));
        }
    }

    /** All of a team wait for each other, so servers are named only if silent, or if no rank is to blame. */
    private void add(Snapshot.Stall stall, Map<Integer, Snapshot> byServer) {
        seconds = Math.max(seconds, stall.seconds());
        stall.ranks().forEach(ranksToTransfer::set);
        boolean explained = stall.servers().stream().anyMatch(server -> !byServer.containsKey(server))
                || byServer.values().stream()
                        .flatMap(state -> state.stalls().stream())
                        .anyMatch(other -> !other.ranks().isEmpty());
        stall.servers().stream()
                .filter(server -> !explained || !byServer.containsKey(server))
                .forEach(servers::set);
    }

    /** A server that does not list the group has not heard of it, unless its list was cut short. */
    private Optional<Long> postsOf(int rank, Snapshot state) {
        return state.groups().stream()
                .filter(posts -> posts.group() == job.group())
                .map(posts -> posts.byRank().getOrDefault(rank, 0L))
                .findFirst()
                .or(() -> state.groups().size() < Snapshot.MOST_GROUPS ? Optional.of(0L) : Optional.empty());
    }
}
