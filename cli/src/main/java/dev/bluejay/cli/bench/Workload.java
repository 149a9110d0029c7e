package dev.bluejay.cli.bench;

/** What the ranks do while they are timed. */
enum Workload implements Keyed {
    /** One call. */
    ALLTOALL,
    /** One call that all wait for at once, but which one rank posts late. Its delay counts as the work. */
    LATE_RANK,
    /** The application case: a transpose that overlaps each slab's exchange with the work on the next. */
    TRANSPOSE
}
