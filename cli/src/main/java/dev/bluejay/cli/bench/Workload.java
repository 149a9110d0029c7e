package dev.bluejay.cli.bench;

/** What the ranks do while they are timed. */
enum Workload implements Keyed {
    /** One call. */
    ALLTOALL,
    /** The application case: a transpose that overlaps each slab's exchange with the work on the next. */
    TRANSPOSE
}
