package dev.bluejay.server.job;

import dev.bluejay.protocol.ControlMessage.Inquiry;
import dev.bluejay.protocol.ControlMessage.JobId;
import dev.bluejay.protocol.ControlMessage.Posted;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.ticket.Mailbox;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Knows how long jobs have waited, and logs once which ranks one has waited a minute for. A slow rank is no error.
 *
 * <p>A server knows only its own ranks, so the first to lose patience asks the others. Of several that ask at once, the
 * one with the lowest number logs. A group's later jobs wait behind its oldest, and say nothing.
 */
public final class Delays {
    private static final long PATIENCE_NS = TimeUnit.MINUTES.toNanos(1);
    private static final long PERIOD_NS = TimeUnit.SECONDS.toNanos(1);

    private enum State {
        PATIENT,
        ASKING,
        SETTLED
    }

    private static final class Wait {
        final Job job;
        final long sinceNs;
        final BitSet missing = new BitSet();
        State state = State.PATIENT;
        int answers;

        Wait(Job job, long sinceNs) {
            this.job = job;
            this.sinceNs = sinceNs;
        }
    }

    private final Mailbox mailbox;
    private final Groups groups;
    private final Pipeline pipeline;
    private final Consumer<String> log;
    private final Map<JobId, Wait> waits = new HashMap<>();
    private long looks;
    private long lastLookNs;
    private long pipelineSteps;
    private long stalledLooks;

    public Delays(Mailbox mailbox, Groups groups, Pipeline pipeline, Consumer<String> log) {
        this.log = log;
        this.mailbox = mailbox;
        this.groups = groups;
        this.pipeline = pipeline;
    }

    public void poll(long nowNs) {
        if (looks > 0 && nowNs - lastLookNs < PERIOD_NS) {
            return;
        }
        looks++;
        lastLookNs = nowNs;
        waits.values().removeIf(wait -> !wait.job.awaitsTicket());
        for (Group group : groups.all()) {
            Job job = group.oldestWaiting();
            if (job != null) {
                askIfOverdue(waits.computeIfAbsent(job.id(), _ -> new Wait(job, nowNs)), nowNs);
            }
        }
        lookAtTransfers();
    }

    public void onInquiry(Inquiry inquiry) {
        Job job = groups.findWaiting(inquiry.job());
        if (job != null && inquiry.server() != mailbox.server()) {
            Wait wait = waits.computeIfAbsent(job.id(), _ -> new Wait(job, lastLookNs));
            if (wait.state == State.PATIENT || inquiry.server() < mailbox.server()) {
                wait.state = State.SETTLED;
            }
        }
        mailbox.send(inquiry.server(), new Posted(inquiry.job(), groups.postedTo(inquiry.job())));
    }

    public void onPosted(Posted posted) {
        Wait wait = waits.get(posted.job());
        if (wait == null || wait.state != State.ASKING) {
            return;
        }
        posted.ranks().forEach(wait.missing::clear);
        if (++wait.answers == wait.job.placement().servers().size()) {
            wait.state = State.SETTLED;
            if (wait.job.awaitsTicket() && !wait.missing.isEmpty()) {
                log(wait.job, wait.missing, "to post");
            }
        }
    }

    /** Those of the oldest jobs of groups that have waited longest for a ticket. */
    public List<Snapshot.Waiting> waiting(long nowNs) {
        return groups.all().stream()
                .flatMap(group -> Stream.ofNullable(group.oldestWaiting()))
                .map(job -> new Snapshot.Waiting(
                        job.id(), waitedS(job, nowNs), job.placement().members()))
                .sorted(Comparator.comparingLong(Snapshot.Waiting::seconds).reversed())
                .limit(Snapshot.MOST_WAITING)
                .toList();
    }

    /** The job at the front of the pipeline, if no chunk has moved for a second or more. */
    public List<Snapshot.Stall> stalls() {
        if (stalledLooks == 0 || pipeline.steps() != pipelineSteps) {
            return List.of();
        }
        long seconds = TimeUnit.NANOSECONDS.toSeconds(stalledLooks * PERIOD_NS);
        Chunk chunk = pipeline.oldestTransferring();
        if (chunk != null) {
            List<Integer> ranks = chunk.ranksTransferring().stream().boxed().toList();
            return List.of(new Snapshot.Stall(chunk.passage().job.id(), seconds, ranks, List.of()));
        }
        Passage oldest = pipeline.oldestNeedingTeam();
        return oldest == null
                ? List.of()
                : List.of(new Snapshot.Stall(
                        oldest.job.id(),
                        seconds,
                        List.of(),
                        oldest.job.placement().servers()));
    }

    private long waitedS(Job job, long nowNs) {
        Wait wait = waits.get(job.id());
        return wait == null ? 0 : TimeUnit.NANOSECONDS.toSeconds(nowNs - wait.sinceNs);
    }

    private void askIfOverdue(Wait wait, long nowNs) {
        if (wait.state == State.PATIENT && nowNs - wait.sinceNs >= PATIENCE_NS) {
            wait.state = State.ASKING;
            wait.job.placement().members().stream().mapToInt(Member::rank).forEach(wait.missing::set);
            for (int server : wait.job.placement().servers()) {
                mailbox.send(server, new Inquiry(wait.job.id(), mailbox.server()));
            }
        }
    }

    /** Where a thread of the host moves its data, a stopped host holds up a job that is running, too. */
    private void lookAtTransfers() {
        stalledLooks = pipeline.steps() == pipelineSteps && !pipeline.isEmpty() ? stalledLooks + 1 : 0;
        pipelineSteps = pipeline.steps();
        Chunk chunk = pipeline.oldestTransferring();
        if (chunk != null && stalledLooks == PATIENCE_NS / PERIOD_NS) {
            log(chunk.passage().job, chunk.ranksTransferring(), "to let data through");
        }
    }

    private void log(Job job, BitSet ranks, String what) {
        log.accept("call " + (job.id().sequence() + 1) + " on group " + job.id().group() + " has waited a minute for "
                + Ranks.describe(ranks) + " " + what);
    }
}
