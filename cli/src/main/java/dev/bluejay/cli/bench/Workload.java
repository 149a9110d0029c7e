package dev.bluejay.cli.bench;

import dev.bluejay.cli.run.Collective;

/** What the ranks do while they are timed. */
enum Workload implements Keyed {
    /** One call, as are the next two. */
    ALLTOALL,
    BROADCAST,
    ALLGATHER,
    /** One call that all wait for at once, but which one rank posts late. Its delay counts as the work. */
    LATE_RANK,
    /** The application case: a transpose that overlaps each slab's exchange with the work on the next. */
    TRANSPOSE;

    static Workload oneCallOf(Collective collective) {
        return valueOf(collective.name());
    }

    boolean isOneCall() {
        return this != LATE_RANK && this != TRANSPOSE;
    }
}
