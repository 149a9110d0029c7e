package dev.bluejay.cli.profile;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.bluejay.cli.run.Collective;
import dev.bluejay.cli.units.ByteSize;

/**
 * The calls of one kind, communicator size, size class and call site. Calls and bytes are sums over all ranks. Times are
 * means over them, so that they compare with the run's.
 */
record Row(
        String call,
        int members,
        long leastBlockBytes,
        long mostBlockBytes,
        String site,
        long calls,
        long bytes,
        long exposedNs,
        long workNs,
        long hideableNs) {
    /** What keeps offload from hiding a row's time, if anything. */
    enum Habit {
        @JsonProperty("blocks")
        BLOCKS,
        @JsonProperty("waits at once")
        WAITS_AT_ONCE,
        @JsonProperty("overlaps")
        OVERLAPS
    }

    /** Work that is less than the exposed time over this is no overlap to speak of. */
    private static final int LITTLE_WORK = 10;

    static Collective collectiveOf(String call) {
        if (call.matches("MPI_(Ib|B)cast.*")) {
            return Collective.BROADCAST;
        }
        return call.matches("MPI_(Ia|A)llgather.*") ? Collective.ALLGATHER : Collective.ALLTOALL;
    }

    @JsonProperty
    Collective collective() {
        return collectiveOf(call);
    }

    /** If so, its calls are starts, and its site is where the request was made. */
    @JsonProperty
    boolean persistent() {
        return call.endsWith("_init");
    }

    @JsonProperty
    Habit habit() {
        if (!call.startsWith("MPI_I") && !persistent()) {
            return Habit.BLOCKS;
        }
        return workNs < exposedNs / LITTLE_WORK ? Habit.WAITS_AT_ONCE : Habit.OVERLAPS;
    }

    String describeBlocks() {
        String least = ByteSize.round(leastBlockBytes);
        String most = ByteSize.round(mostBlockBytes);
        return least.equals(most) ? most : "<= " + most;
    }
}
