package dev.bluejay.server.job;

import static java.util.Objects.requireNonNull;

import dev.bluejay.server.exchange.Team;
import dev.bluejay.server.plan.ChunkLayout;
import org.jspecify.annotations.Nullable;

/** A running job's way through the pipeline. */
final class Passage {
    static final int NO_RANK = -1;

    final Job job;
    final ChunkLayout layout;

    private final long chunks;
    private long startedChunks;
    private long endedChunks;
    private int lostRank = NO_RANK;
    private @Nullable Team team;

    Passage(Job job, ChunkLayout layout) {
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

    boolean hasEnded() {
        return endedChunks == chunks;
    }

    /** The first rank whose data could not be read, here or on a peer. From then on, chunks touch no host. */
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
