package dev.bluejay.server.observe;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** When a job passed through each phase. The engine's thread fills it in, and leaves it alone once it has ended. */
final class JobRecord {
    private static final int PHASES = Phase.values().length;
    private static final long NEVER = Long.MIN_VALUE;

    final JobId id;
    final int ranks;
    long blockBytes;
    long chunks;
    long readBytes;
    long writtenBytes;

    @Nullable
    Fault fault;

    /** Each phase's start, then its end. */
    private final long[] timesNs = new long[2 * PHASES];

    JobRecord(JobId id, int ranks) {
        this.id = id;
        this.ranks = ranks;
        Arrays.fill(timesNs, NEVER);
    }

    /** The first start counts. */
    void start(Phase phase, long nowNs) {
        if (startNs(phase) == NEVER) {
            timesNs[2 * phase.index()] = nowNs;
        }
    }

    /** The last end counts. */
    void end(Phase phase, long nowNs) {
        timesNs[2 * phase.index() + 1] = nowNs;
    }

    /** A job that fails or has no data leaves phases out. */
    boolean hasPassed(Phase phase) {
        return endNs(phase) != NEVER;
    }

    long startNs(Phase phase) {
        return timesNs[2 * phase.index()];
    }

    long endNs(Phase phase) {
        return timesNs[2 * phase.index() + 1];
    }
}
