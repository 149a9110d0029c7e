package dev.bluejay.server.observe.status;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.cluster.ControlMessage.Inquiry;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.cluster.ControlMessage.Posted;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.group.Group;
import dev.bluejay.server.group.Groups;
import dev.bluejay.server.route.Job;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Knows how long jobs have waited for a ticket, and logs once which ranks one has waited a minute for. A slow rank is
 * no error.
 *
 * <p>A server knows only its own ranks, so the first to lose patience asks the others. Of several that ask at once, the
 * one with the lowest number logs. A group's later jobs wait behind its oldest, and say nothing.
 */
public final class Delays {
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
    private final Patience patience;
    private final Map<JobId, Wait> waits = new HashMap<>();

    public Delays(Mailbox mailbox, Groups groups, Consumer<String> log) {
        this.mailbox = mailbox;
        this.groups = groups;
        patience = new Patience(log);
    }

    public void poll(long nowNs) {
        if (!patience.tryLook(nowNs)) {
            return;
        }
        waits.values().removeIf(wait -> !wait.job.awaitsTicket());
        for (Group group : groups.all()) {
            Job job = group.oldestWaiting();
            if (job != null) {
                askIfOverdue(waits.computeIfAbsent(job.id(), _ -> new Wait(job, nowNs)), nowNs);
            }
        }
    }

    public void onInquiry(Inquiry inquiry) {
        Job job = groups.findWaiting(inquiry.job());
        if (job != null && inquiry.server() != mailbox.server()) {
            Wait wait = waits.computeIfAbsent(job.id(), _ -> new Wait(job, patience.lastLookNs()));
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
                patience.complain(wait.job, wait.missing, "to post");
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

    private long waitedS(Job job, long nowNs) {
        Wait wait = waits.get(job.id());
        return wait == null ? 0 : TimeUnit.NANOSECONDS.toSeconds(nowNs - wait.sinceNs);
    }

    private void askIfOverdue(Wait wait, long nowNs) {
        if (wait.state == State.PATIENT && nowNs - wait.sinceNs >= Patience.LIMIT_NS) {
            wait.state = State.ASKING;
            wait.job.placement().members().stream().mapToInt(Member::rank).forEach(wait.missing::set);
            for (int server : wait.job.placement().servers()) {
                mailbox.send(server, new Inquiry(wait.job.id(), mailbox.server()));
            }
        }
    }
}
