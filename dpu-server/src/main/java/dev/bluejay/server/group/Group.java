package dev.bluejay.server.group;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.observe.status.Snapshot;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Ledger;
import dev.bluejay.server.session.Allowance;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One host communicator, and those of its jobs that have no verdict yet. Requests match in the order of posting. */
public final class Group {
    private final long id;
    private final Placement placement;
    private final Allowance payer;
    private final long[] nextSequence;
    private final BitSet joined = new BitSet();
    private final BitSet open = new BitSet();
    private final Map<Long, Job> waiting = new LinkedHashMap<>();
    private @Nullable Fault fault;

    /** The group counts against the allowance of the session that opened it first, for as long as it is kept. */
    public Group(long id, Placement placement, Allowance payer) {
        this.payer = payer;
        payer.chargeGroup(placement.members().size());
        this.id = id;
        this.placement = placement;
        nextSequence = new long[placement.locals()];
    }

    public long id() {
        return id;
    }

    public Placement placement() {
        return placement;
    }

    /** Why no job of this group can run any more. */
    @Nullable
    public Fault fault() {
        return fault;
    }

    /** Declines a member that has joined before. */
    public boolean tryJoin(int local) {
        if (joined.get(local)) {
            return false;
        }
        joined.set(local);
        open.set(local);
        return true;
    }

    public boolean isOpenTo(int local) {
        return local >= 0 && open.get(local);
    }

    public void leave(int local) {
        open.clear(local);
    }

    /** The job that this member's next request belongs to. */
    public Job nextJobOf(int local, Ledger ledger) {
        long sequence = nextSequence[local]++;
        Job job = waiting.get(sequence);
        if (job == null) {
            job = new Job(new JobId(id, sequence), placement, ledger);
            waiting.put(sequence, job);
        }
        return job;
    }

    @Nullable
    public Job oldestWaiting() {
        return waiting.isEmpty() ? null : waiting.values().iterator().next();
    }

    @Nullable
    public Job findWaiting(long sequence) {
        return waiting.get(sequence);
    }

    /** The ranks here that have posted to a job. */
    public List<Integer> postedTo(long sequence) {
        return IntStream.range(0, nextSequence.length)
                .filter(local -> nextSequence[local] > sequence)
                .mapToObj(placement::rankOf)
                .toList();
    }

    public Snapshot.Posts posts() {
        Map<Integer, Long> byRank = new HashMap<>();
        for (int local = 0; local < nextSequence.length; local++) {
            byRank.put(placement.rankOf(local), nextSequence[local]);
        }
        return new Snapshot.Posts(id, byRank);
    }

    public void onForgotten() {
        payer.refundGroup(placement.members().size());
    }

    /** Gives up a job whose verdict has come, unless a departure has taken it first. */
    @Nullable
    public Job take(long sequence) {
        return waiting.remove(sequence);
    }

    /** Ends the group, and gives up all its waiting jobs. */
    public List<Job> breakUp(Fault cause) {
        fault = cause;
        List<Job> jobs = List.copyOf(waiting.values());
        waiting.clear();
        return jobs;
    }

    /** Whether the server can forget the group. A broken one is found broken again if a late member opens it. */
    public boolean isSpent() {
        return waiting.isEmpty() && open.isEmpty() && (fault != null || joined.cardinality() == placement.locals());
    }
}
