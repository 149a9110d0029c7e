package dev.bluejay.server.observe.status;

import dev.bluejay.server.group.Group;
import dev.bluejay.server.group.Groups;
import dev.bluejay.server.observe.JobTracker;
import dev.bluejay.server.observe.TelemetryChannel;
import dev.bluejay.server.observe.proto.PostCounts;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.proto.TelemetryMessage;
import dev.bluejay.server.route.Staging;
import dev.bluejay.server.session.Sessions;
import java.util.Collection;
import java.util.Comparator;

/** The part of status that runs on the engine's thread, between its polls: it reads the engine, and talks to peers. */
public final class StatusService {
    private static final int MOST_GROUPS = 256;

    /** What is read of an engine. */
    public record Source(String machine, Sessions sessions, Groups groups, Staging staging, JobTracker jobs) {}

    private final Source source;
    private final TelemetryChannel channel;
    private final StatusQueries queries;
    private final WaitMonitor waits;

    public StatusService(Source source, TelemetryChannel channel, StatusQueries queries, WaitMonitor waits) {
        this.source = source;
        this.channel = channel;
        this.queries = queries;
        this.waits = waits;
    }

    public void poll(long nowNs) {
        waits.poll(nowNs);
        queries.sendLatest(channel);
        for (TelemetryMessage message = channel.tryReceive(); message != null; message = channel.tryReceive()) {
            switch (message.getBodyCase()) {
                case ASK_SNAPSHOT ->
                    channel.send(message.getSender(), message.toBuilder().setSnapshot(snapshot(nowNs)));
                case SNAPSHOT -> queries.onAnswer(message.getQuery(), message.getSnapshot());
                case ASK_POSTED_RANKS -> waits.onAsked(message.getSender(), message.getAskPostedRanks());
                case POSTED_RANKS -> waits.onPostedRanks(message.getPostedRanks());
                default -> throw new IllegalStateException(message.getBodyCase() + " came before the servers stopped");
            }
        }
    }

    private Snapshot.Builder snapshot(long nowNs) {
        Collection<Group> groups = source.groups().all();
        Snapshot.Builder snapshot = Snapshot.newBuilder()
                .setServer(channel.server())
                .setMachine(source.machine())
                .setTimeNs(nowNs)
                .addAllSessions(source.sessions().ranks())
                .setDataLanes(source.sessions().dataLanes.count())
                .setCounts(source.jobs().counts())
                .setStagingBytes(source.staging().bytes())
                .setBusyBytes(source.staging().busyBytes())
                .setOmitsGroups(groups.size() > MOST_GROUPS);
        groups.stream()
                .sorted(Comparator.comparing(group -> group.oldestWaiting() == null))
                .limit(MOST_GROUPS)
                .forEach(group -> snapshot.addGroups(posts(group)));
        waits.addTo(snapshot, nowNs);
        return snapshot;
    }

    private static PostCounts.Builder posts(Group group) {
        PostCounts.Builder posts = PostCounts.newBuilder().setGroup(group.id());
        for (int local = 0; local < group.placement().locals(); local++) {
            posts.addRanks(group.placement().rankOf(local)).addRequests(group.postsOf(local));
        }
        return posts;
    }
}
