package dev.bluejay.server.observe.status;

import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.group.Group;
import dev.bluejay.server.group.Groups;
import dev.bluejay.server.observe.JobRecord;
import dev.bluejay.server.observe.TelemetryChannel;
import dev.bluejay.server.observe.proto.PostedRanks;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.proto.TelemetryMessage;
import dev.bluejay.server.observe.proto.Wait;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Route;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Looks once a second at the jobs that wait, and logs once whom one has waited a minute for. A slow rank is no error.
 *
 * <p>A job with no ticket waits for ranks to post. A server knows only its own, so the first that has waited a minute
 * asks the others. Of several that ask at once, the one with the lowest number logs. A group's later jobs wait behind its
 * oldest, and say nothing. A running job waits for a stopped rank where a thread of the host moves its data.
 */
public final class WaitMonitor {
    private static final long PERIOD_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long QUIET_S = 60;
    private static final int MOST_LISTED = 16;

    private enum State {
        QUIET,
        ASKING,
        SETTLED
    }

    private static final class TicketWait {
        final long sinceNs;
        final WaitReport report;
        State state = State.QUIET;
        int missingAnswers;

        TicketWait(JobId job, long sinceNs) {
            this.sinceNs = sinceNs;
            report = new WaitReport(job);
        }
    }

    private final Groups groups;
    private final Route route;
    private final TelemetryChannel channel;
    private final Consumer<String> log;
    private final Map<JobId, TicketWait> waits = new HashMap<>();

    private boolean hasLooked;
    private long lastLookNs;
    private long stepsAtLastLook;
    private long stalledS;

    public WaitMonitor(Groups groups, Route route, TelemetryChannel channel, Consumer<String> log) {
        this.groups = groups;
        this.route = route;
        this.channel = channel;
        this.log = log;
    }

    void poll(long nowNs) {
        if (hasLooked && nowNs - lastLookNs < PERIOD_NS) {
            return;
        }
        hasLooked = true;
        lastLookNs = nowNs;
        waits.keySet().removeIf(job -> !awaitsTicket(job));
        oldestWaiting().forEach(this::askIfOverdue);

        stalledS = route.steps() == stepsAtLastLook && !route.isIdle() ? stalledS + 1 : 0;
        stepsAtLastLook = route.steps();
        Route.Stall stall = stalledS == QUIET_S ? route.findStall() : null;
        if (stall != null) {
            WaitReport report = new WaitReport(stall.job().id());
            report.name(collectiveOf(stall.job()));
            stall.ranks().forEach(report.ranksToTransfer::set);
            logIfExplained(report);
        }
    }

    void onAsked(int asker, PostedRanks question) {
        JobId job = new JobId(question.getGroup(), question.getSequence());
        if (asker != channel.server() && awaitsTicket(job)) {
            TicketWait wait = waitOf(job);
            if (wait.state == State.QUIET || asker < channel.server()) {
                wait.state = State.SETTLED;
            }
        }
        PostedRanks.Builder answer = question.toBuilder();
        Group group = groups.find(job.group());
        for (int local = 0; group != null && local < group.placement().locals(); local++) {
            if (group.postsOf(local) > job.sequence()) {
                answer.addRanks(group.placement().rankOf(local));
            }
        }
        channel.send(asker, TelemetryMessage.newBuilder().setPostedRanks(answer));
    }

    void onPostedRanks(PostedRanks answer) {
        JobId job = new JobId(answer.getGroup(), answer.getSequence());
        TicketWait wait = waits.get(job);
        if (wait != null && wait.state == State.ASKING && awaitsTicket(job)) {
            answer.getRanksList().forEach(wait.report.ranksToPost::clear);
            if (--wait.missingAnswers == 0) {
                wait.state = State.SETTLED;
                logIfExplained(wait.report);
            }
        }
    }

    /** Adds the jobs that have waited longest for a ticket, and the one that has stood still for a second or more. */
    void addTo(Snapshot.Builder snapshot, long nowNs) {
        oldestWaiting()
                .sorted(Comparator.comparingLong(job -> -waitedS(job.id(), nowNs)))
                .limit(MOST_LISTED)
                .forEach(job -> {
                    Wait.Builder wait = describe(job, waitedS(job.id(), nowNs));
                    job.placement()
                            .members()
                            .forEach(member -> wait.addRanks(member.rank()).addServers(member.server()));
                    snapshot.addWaiting(wait);
                });
        Route.Stall stall = stalledS > 0 && route.steps() == stepsAtLastLook ? route.findStall() : null;
        if (stall != null) {
            snapshot.setStall(
                    describe(stall.job(), stalledS).addAllRanks(stall.ranks()).addAllServers(stall.servers()));
        }
    }

    private void askIfOverdue(Job job) {
        TicketWait wait = waitOf(job.id());
        if (wait.state == State.QUIET && waitedS(job.id(), lastLookNs) >= QUIET_S) {
            wait.state = State.ASKING;
            wait.report.name(collectiveOf(job));
            wait.missingAnswers = job.placement().servers().size();
            job.placement().members().forEach(member -> wait.report.ranksToPost.set(member.rank()));
            PostedRanks.Builder question = PostedRanks.newBuilder()
                    .setGroup(job.id().group())
                    .setSequence(job.id().sequence());
            for (int server : job.placement().servers()) {
                channel.send(server, TelemetryMessage.newBuilder().setAskPostedRanks(question));
            }
        }
    }

    private void logIfExplained(WaitReport report) {
        if (report.namesAnyone()) {
            log.accept(report.describe("has waited a minute"));
        }
    }

    private Stream<Job> oldestWaiting() {
        return groups.all().stream().flatMap(group -> Stream.ofNullable(group.oldestWaiting()));
    }

    private boolean awaitsTicket(JobId job) {
        Group group = groups.find(job.group());
        return group != null && group.isWaiting(job.sequence());
    }

    private TicketWait waitOf(JobId job) {
        return waits.computeIfAbsent(job, _ -> new TicketWait(job, lastLookNs));
    }

    private long waitedS(JobId job, long nowNs) {
        TicketWait wait = waits.get(job);
        return wait == null ? 0 : TimeUnit.NANOSECONDS.toSeconds(nowNs - wait.sinceNs);
    }

    private static Wait.Builder describe(Job job, long seconds) {
        return Wait.newBuilder()
                .setGroup(job.id().group())
                .setSequence(job.id().sequence())
                .setCollective(collectiveOf(job))
                .setSeconds(seconds);
    }

    private static String collectiveOf(Job job) {
        return JobRecord.collective(job.named());
    }
}
