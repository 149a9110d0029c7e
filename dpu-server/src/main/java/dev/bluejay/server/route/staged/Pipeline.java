package dev.bluejay.server.route.staged;

import dev.bluejay.server.cluster.ControlMessage.Ticket;
import dev.bluejay.server.route.Departures;
import dev.bluejay.server.route.Job;
import dev.bluejay.server.route.Ledger;
import dev.bluejay.server.route.Staging;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs that have tickets, several chunks at a time, so that reading, exchanging and writing overlap.
 *
 * <p>Chunks take slots and pass each stage in (ticket, chunk) order. That gives all servers one order of collectives.
 * It also rules out deadlock: the run's oldest unfinished chunk is at the front on each of its servers, and has a slot.
 */
public final class Pipeline {
    private final Teams teams;
    private final Departures departures;
    private final int areaBytes;
    private final int slots;

    private final ArrayDeque<Passage> queued = new ArrayDeque<>();
    private final ArrayDeque<Chunk> reading = new ArrayDeque<>();
    private final ArrayDeque<Chunk> exchanging = new ArrayDeque<>();
    private final ArrayDeque<Chunk> writing = new ArrayDeque<>();

    /** A stack, so that the slot used next is the one still in the cache. */
    private final ArrayDeque<Chunk> free = new ArrayDeque<>();

    private long lastTicket = -1;
    private long steps;
    private long stepsAtLastCall;

    public Pipeline(Staging staging, int servers, Teams teams, Departures departures, Ledger ledger) {
        this.teams = teams;
        this.departures = departures;
        areaBytes = staging.areaBytes();
        slots = staging.slots().size();
        staging.slots().forEach(slot -> free.add(new Chunk(slot, free.size(), servers, ledger)));
    }

    /** Moves one chunk on from each stage, so that no stage waits long for another. */
    public int advance() {
        int work = endWrites() + endReads() + endExchange() + startChunk();
        steps += work;
        return work;
    }

    /** If nothing has moved since the last call, returns the servers that the oldest job may be waiting for. */
    public List<Integer> stalledTeam() {
        Passage oldest = oldestNeedingTeam();
        boolean stalled = steps == stepsAtLastCall;
        stepsAtLastCall = steps;
        return stalled && oldest != null ? oldest.job.placement().servers() : List.of();
    }

    public boolean isEmpty() {
        return queued.isEmpty() && isDrained();
    }

    /** The size of the slots that hold a chunk. */
    public long busyBytes() {
        return 2L * areaBytes * (slots - free.size());
    }

    public int areaBytes() {
        return areaBytes;
    }

    /** A count that grows whenever a chunk moves on. */
    public long steps() {
        return steps;
    }

    @Nullable
    public Chunk oldestTransferring() {
        return writing.isEmpty() ? reading.peek() : writing.peek();
    }

    @Nullable
    public Passage oldestNeedingTeam() {
        return exchanging.isEmpty() ? queued.peek() : exchanging.element().passage();
    }

    /** Fails a rank's jobs that have yet to be exchanged in full, without waiting for their turns or earlier jobs'. */
    public void spoilJobsOf(int rank) {
        Stream<Passage> started =
                Stream.concat(exchanging.stream(), reading.stream()).map(Chunk::passage);
        for (Passage passage : Stream.concat(started, queued.stream()).toList()) {
            if (!passage.isSpoiled()
                    && passage.job.placement().members().stream().anyMatch(member -> member.rank() == rank)) {
                passage.spoil(rank);
                concludeIfDue(passage);
            }
        }
    }

    public void add(Job job, Ticket ticket) {
        if (job.placement().servers().size() > 1) {
            if (ticket.number() <= lastTicket) {
                throw new IllegalStateException("ticket " + ticket.number() + " came after ticket " + lastTicket);
            }
            lastTicket = ticket.number();
        }
        queued.add(new Passage(job, ticket.number(), job.start(ticket, areaBytes)));
    }

    private int startChunk() {
        Passage passage = queued.peek();
        if (passage == null || free.isEmpty() || !tryJoinTeam(passage)) {
            return 0;
        }
        if (passage.hasChunksToStart()) {
            Chunk chunk = free.pop();
            chunk.postReads(passage);
            reading.add(chunk);
        }
        if (!passage.hasChunksToStart()) {
            queued.remove();
            concludeIfDue(passage);
        }
        return 1;
    }

    private boolean tryJoinTeam(Passage passage) {
        List<Integer> servers = passage.job.placement().servers();
        if (!passage.hasTeam()) {
            passage.setTeam(teams.find(servers));
        }
        if (!passage.hasTeam() && isDrained()) {
            passage.setTeam(teams.tryCreate(servers, passage.ticket));
        }
        return passage.hasTeam();
    }

    private int endReads() {
        if (reading.isEmpty() || !reading.element().transfersHaveEnded()) {
            return 0;
        }
        Chunk chunk = reading.remove();
        chunk.postExchange();
        exchanging.add(chunk);
        concludeIfDue(chunk.passage());
        return 1;
    }

    private int endExchange() {
        if (exchanging.isEmpty() || !exchanging.element().testExchange()) {
            return 0;
        }
        Chunk chunk = exchanging.remove();
        chunk.postWrites();
        writing.add(chunk);
        return 1;
    }

    private int endWrites() {
        if (writing.isEmpty() || !writing.element().transfersHaveEnded()) {
            return 0;
        }
        Chunk chunk = writing.remove();
        concludeIfDue(chunk.end());
        free.push(chunk);
        return 1;
    }

    private void concludeIfDue(Passage passage) {
        if (!passage.tryConclude()) {
            return;
        }
        if (passage.isSpoiled()) {
            departures.failWhenAnnounced(passage.job, passage.lostRank());
        } else {
            passage.job.succeed();
        }
    }

    private boolean isDrained() {
        return free.size() == slots;
    }
}
