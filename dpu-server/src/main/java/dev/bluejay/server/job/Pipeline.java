package dev.bluejay.server.job;

import dev.bluejay.protocol.ControlMessage.Ticket;
import dev.bluejay.server.exchange.Exchange;
import java.util.ArrayDeque;
import java.util.List;

/**
 * Runs the jobs that have tickets, several chunks at a time, so that reading, exchanging and writing overlap.
 *
 * <p>Chunks take slots and pass each stage in (ticket, chunk) order. That gives all servers one order of collectives.
 * It also rules out deadlock: the run's oldest unfinished chunk is at the front on each of its servers, and has a slot.
 */
public final class Pipeline {
    private final Exchange exchange;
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
    private long completedJobs;

    public Pipeline(Staging staging, Exchange exchange, Departures departures) {
        this.exchange = exchange;
        this.departures = departures;
        areaBytes = staging.areaBytes();
        slots = staging.slots().size();
        staging.slots().forEach(slot -> free.add(new Chunk(slot, exchange.servers())));
    }

    /** Moves one chunk on from each stage, so that no stage waits long for another. */
    public int advance() {
        return endWrites() + endReads() + endExchange() + startChunk();
    }

    public boolean isEmpty() {
        return queued.isEmpty() && isDrained();
    }

    public long completedJobs() {
        return completedJobs;
    }

    int areaBytes() {
        return areaBytes;
    }

    void add(Job job, Ticket ticket) {
        if (job.placement().servers().size() > 1) {
            if (ticket.number() <= lastTicket) {
                throw new IllegalStateException("ticket " + ticket.number() + " came after ticket " + lastTicket);
            }
            lastTicket = ticket.number();
        }
        queued.add(new Passage(job, job.start(ticket, areaBytes)));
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
            concludeIfEnded(passage);
        }
        return 1;
    }

    private boolean tryJoinTeam(Passage passage) {
        List<Integer> servers = passage.job.placement().servers();
        if (!passage.hasTeam()) {
            passage.setTeam(exchange.findTeam(servers));
        }
        // Creating a team blocks this thread, so no other server may be left waiting for an earlier chunk of ours.
        if (!passage.hasTeam() && isDrained()) {
            passage.setTeam(exchange.createTeam(servers));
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
        concludeIfEnded(chunk.end());
        free.push(chunk);
        return 1;
    }

    private void concludeIfEnded(Passage passage) {
        if (!passage.hasEnded()) {
            return;
        }
        if (passage.isSpoiled()) {
            departures.failWhenAnnounced(passage.job, passage.lostRank());
        } else {
            passage.job.succeed();
            completedJobs++;
        }
    }

    private boolean isDrained() {
        return free.size() == slots;
    }
}
