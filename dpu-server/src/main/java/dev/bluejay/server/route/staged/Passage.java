package dev.bluejay.server.route.staged;

import static java.util.Objects.requireNonNull;

import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.route.Job;
import org.jspecify.annotations.Nullable;

/** A running job's way through the pipeline. */
public final class Passage {
    public static final int NO_RANK = -1;

    public final Job job;
    public final long ticket;
    public final ChunkLayout layout;

    private final long chunks;
    private long startedChunks;
    private long endedChunks;
    private int transferringChunks;
    private boolean concluded;
    private int lostRank = NO_RANK;
    private @Nullable Team team;

    public Passage(Job job, long ticket, ChunkLayout layout) {
        this.ticket = ticket;
        this.job = job;
        this.layout = layout;
        chunks = layout.plan().chunks();
    }

    public boolean hasTeam() {
        return team != null;
    }

    Team team() {
        return requireNonNull(team);
    }

    public void setTeam(@Nullable Team found) {
        team = found;
    }

    public boolean hasChunksToStart() {
        return startedChunks < chunks;
    }

    /** Returns the number of the chunk. */
    public long startChunk() {
        return startedChunks++;
    }

    public void endChunk() {
        endedChunks++;
    }

    public void startTransfers() {
        transferringChunks++;
    }

    public void endTransfers() {
        transferringChunks--;
    }

    /**
     * Returns true once, as soon as the hosts may be told the outcome. A spoiled job's remaining turns touch no host,
     * so they need not be waited for.
     */
    public boolean tryConclude() {
        boolean due = !concluded && (isSpoiled() ? transferringChunks == 0 : endedChunks == chunks);
        concluded |= due;
        return due;
    }

    /** The first rank that left in mid-job, as far as this server knows. From then on, chunks touch no host. */
    public int lostRank() {
        return lostRank;
    }

    public boolean isSpoiled() {
        return lostRank != NO_RANK;
    }

    public void spoil(int rank) {
        if (!isSpoiled()) {
            lostRank = rank;
        }
    }
}
