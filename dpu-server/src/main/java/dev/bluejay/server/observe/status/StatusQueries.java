package dev.bluejay.server.observe.status;

import dev.bluejay.server.observe.ServerIdentity;
import dev.bluejay.server.observe.TelemetryChannel;
import dev.bluejay.server.observe.proto.RunStatus;
import dev.bluejay.server.observe.proto.Snapshot;
import dev.bluejay.server.observe.proto.TelemetryMessage;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets other threads ask servers for their state. The engine's thread only passes queries on, and answers back. */
public final class StatusQueries {
    /** A query and its answer may each wait out a few naps. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private record Query(int number, int firstServer, int servers, Queue<Snapshot> answers, CountDownLatch open) {
        Query(int number, int firstServer, int servers) {
            this(number, firstServer, servers, new ConcurrentLinkedQueue<>(), new CountDownLatch(servers));
        }
    }

    private final ServerIdentity self;
    private volatile Query latest = new Query(0, 0, 0);
    private Query sent = latest;

    public StatusQueries(ServerIdentity self) {
        this.self = self;
    }

    public RunStatus askAll() {
        return RunStatus.newBuilder()
                .setServers(self.servers())
                .addAllSnapshots(ask(0, self.servers()))
                .build();
    }

    public Optional<Snapshot> askThisServer() {
        return ask(self.server(), 1).stream().findFirst();
    }

    /** For the engine's thread alone, like {@link #onAnswer}. */
    void sendLatest(TelemetryChannel channel) {
        Query query = latest;
        if (query.number() != sent.number()) {
            sent = query;
            for (int i = 0; i < query.servers(); i++) {
                channel.send(
                        query.firstServer() + i,
                        TelemetryMessage.newBuilder().setQuery(query.number()).setAskSnapshot(true));
            }
        }
    }

    void onAnswer(int number, Snapshot snapshot) {
        if (number == sent.number()) {
            sent.answers().add(snapshot);
            sent.open().countDown();
        }
    }

    private synchronized List<Snapshot> ask(int firstServer, int servers) {
        Query query = new Query(latest.number() + 1, firstServer, servers);
        latest = query;
        try {
            boolean _ = query.open().await(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return query.answers().stream()
                .sorted(Comparator.comparingInt(Snapshot::getServer))
                .toList();
    }
}
