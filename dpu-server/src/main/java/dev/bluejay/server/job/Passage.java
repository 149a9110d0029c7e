package dev.bluejay.server.job;

import static java.util.Objects.requireNonNull;

import dev.bluejay.server.exchange.Team;
import dev.bluejay.server.plan.ChunkLayout;
import org.jspecify.annotations.Nullable;

/** A running job's way through the pipeline. */
final class Passage {
    static final int NO_RANK = -1;

    final Job job;
    final long ticket;
    final ChunkLayout layout;

    private final long chunks;
    private long startedChunks;
    private long endedChunks;
    private int transferringChunks;
    private boolean concluded;
    private int lostRank = NO_RANK;
    private @Nullable Team team;

    Passage(Job job, long ticket, ChunkLayout layout) {
        this.ticket = ticket;
        this.job = job;
        this.layout = layout;
        chunks = layout.plan().chunks();
    }

    boolean hasTeam() {
        return team != null;
    }

    Team team() {
        return requireNonNull(team);
    }

    void setTeam(@Nullable Team found) {
        team = found;
    }

    boolean hasChunksToStart() {
        return startedChunks < chunks;
    }

    /** Returns the number of the chunk. */
    long startChunk() {
        return startedChunks++;
    }

    void endChunk() {
        endedChunks++;
    }

    void startTransfers() {
        transferringChunks++;
    }

    void endTransfers() {
        transferringChunks--;
    }

    /**
     * Returns true once, as soon as the hosts may be told the outcome. A spoiled job's remaining turns touch no host,
     * so they need not be waited for.
     */
    boolean tryConclude() {
        boolean due = !concluded && (isSpoiled() ? transferringChunks == 0 : endedChunks == chunks);
        concluded |= due;
        return due;
    }

    /** The first rank that left in mid-job, as far as this server knows. From then on, chunks touch no host. */
    int lostRank() {
        return lostRank;
    }

    boolean isSpoiled() {
        return lostRank != NO_RANK;
    }

    void spoil(int rank) {
        if (!isSpoiled()) {
            lostRank = rank;
        }
    }
}
