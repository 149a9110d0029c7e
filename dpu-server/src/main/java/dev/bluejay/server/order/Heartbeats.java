package dev.bluejay.server.order;

import dev.bluejay.server.cluster.ControlMessage.Heartbeat;
import dev.bluejay.server.cluster.ControlMessage.Ping;
import dev.bluejay.server.cluster.ControlMessage.Pong;
import dev.bluejay.server.cluster.Mailbox;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Finds servers that have fallen silent, which MPI would wait for without end. The coordinator's server and each other
 * one ping each other, and so do the servers of a job that has stalled.
 */
public final class Heartbeats {
    public static final int NONE = -1;

    private static final Duration LONGEST_PERIOD = Duration.ofSeconds(1);
    private static final int LEAST_BEATS_PER_TIMEOUT = 8;

    /** A cut goes unseen until the next ping, a stall until the beat after that, and the verdict must still travel. */
    private static final int SPARE_BEATS = 3;

    private final Mailbox mailbox;
    private final Supplier<List<Integer>> stalledTeam;
    private final List<Integer> alwaysPinged;
    private final long periodNs;
    private final long timeoutBeats;

    /** The beat of each unanswered ping, oldest first. Counting beats, not time, forgives a pause of this process. */
    private final Map<Integer, Long> pingedAt = new LinkedHashMap<>();

    private long beats;
    private long lastBeatNs;

    /** At each beat, {@code stalledTeam} gives the servers that this one has been waiting for since the last. */
    public Heartbeats(Mailbox mailbox, Duration timeout, Supplier<List<Integer>> stalledTeam) {
        this.mailbox = mailbox;
        this.stalledTeam = stalledTeam;
        alwaysPinged = mailbox.server() == Coordinator.SERVER
                ? IntStream.range(0, mailbox.servers()).boxed().toList()
                : List.of(Coordinator.SERVER);
        periodNs = Math.min(LONGEST_PERIOD.toNanos(), timeout.toNanos() / LEAST_BEATS_PER_TIMEOUT);
        timeoutBeats = timeout.toNanos() / periodNs - SPARE_BEATS;
    }

    /** Returns a server that has not answered in time, or {@link #NONE}. */
    public int findSilent(long nowNs) {
        long sinceNs = nowNs - lastBeatNs;
        if (beats > 0 && sinceNs < periodNs) {
            return NONE;
        }
        // Beats keep their rhythm through naps, and start afresh after a longer pause.
        lastBeatNs = beats > 0 && sinceNs < 2 * periodNs ? lastBeatNs + periodNs : nowNs;
        beats++;
        alwaysPinged.forEach(this::ping);
        stalledTeam.get().forEach(this::ping);
        return pingedAt.entrySet().stream()
                .findFirst()
                .filter(oldest -> beats - oldest.getValue() >= timeoutBeats)
                .map(Map.Entry::getKey)
                .orElse(NONE);
    }

    public void onHeartbeat(Heartbeat heartbeat) {
        switch (heartbeat) {
            case Ping ping -> mailbox.send(ping.server(), new Pong(mailbox.server()));
            case Pong pong -> pingedAt.remove(pong.server());
        }
    }

    private void ping(int server) {
        if (server != mailbox.server() && pingedAt.putIfAbsent(server, beats) == null) {
            mailbox.send(server, new Ping(mailbox.server()));
        }
    }
}
