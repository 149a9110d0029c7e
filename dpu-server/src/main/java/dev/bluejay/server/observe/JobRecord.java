package dev.bluejay.server.observe;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import dev.bluejay.server.cluster.ControlMessage.JobId;
import dev.bluejay.server.observe.proto.Counts;
import dev.bluejay.server.observe.proto.Interval;
import dev.bluejay.server.observe.proto.Phase;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** When a job passed through each phase. The engine's thread fills it in, and leaves it alone once it has ended. */
public final class JobRecord {
    /** In place of a collective's name, if no request has given one. */
    public static final String UNKNOWN = "unknown";

    private static final int PHASES = Phase.values().length;
    private static final long NEVER = Long.MIN_VALUE;

    public final JobId id;
    public final int ranks;
    public Operation.@Nullable Kind kind;
    public long blockBytes;
    public boolean direct;
    public long chunks;
    public long readBytes;
    public long writtenBytes;
    public @Nullable Fault fault;

    /** Each phase's start, then its end. */
    private final long[] timesNs = new long[2 * PHASES];

    JobRecord(JobId id, int ranks) {
        this.id = id;
        this.ranks = ranks;
        Arrays.fill(timesNs, NEVER);
    }

    /** A phase's name in metrics, spans and the trace. */
    public static String label(Phase phase) {
        return phase.name().toLowerCase(Locale.ROOT);
    }

    /** A route's name in the same. */
    public static String route(boolean direct) {
        return direct ? "direct" : "staged";
    }

    /** A collective's name in the same. */
    public static String collective(Operation.@Nullable Kind kind) {
        return kind == null ? UNKNOWN : kind.name().toLowerCase(Locale.ROOT);
    }

    /** How many jobs of each collective have succeeded, by its name. */
    public static Map<String, Long> doneByCollective(Counts counts) {
        Map<String, Long> done = new LinkedHashMap<>();
        for (Operation.Kind kind : Operation.Kind.values()) {
            long unlisted = kind == Operation.Kind.ALLTOALL ? counts.getDone() : 0;
            done.put(collective(kind), counts.getDoneByCollectiveOrDefault(collective(kind), unlisted));
        }
        return done;
    }

    public Interval.Builder interval(Phase phase, long startNs, long endNs, long bytes) {
        return Interval.newBuilder()
                .setGroup(id.group())
                .setSequence(id.sequence())
                .setPhase(phase)
                .setStartNs(startNs)
                .setEndNs(endNs)
                .setBytes(bytes);
    }

    /** The earliest start counts. */
    void start(Phase phase, long timeNs) {
        if (startNs(phase) == NEVER || timeNs - startNs(phase) < 0) {
            timesNs[2 * phase.getNumber()] = timeNs;
        }
    }

    /** The last end counts. */
    void end(Phase phase, long nowNs) {
        timesNs[2 * phase.getNumber() + 1] = nowNs;
    }

    /** A job that fails or has no data leaves phases out. */
    public boolean hasPassed(Phase phase) {
        return endNs(phase) != NEVER;
    }

    public long startNs(Phase phase) {
        return timesNs[2 * phase.getNumber()];
    }

    public long endNs(Phase phase) {
        return timesNs[2 * phase.getNumber() + 1];
    }
}
