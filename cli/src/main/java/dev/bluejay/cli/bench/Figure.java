package dev.bluejay.cli.bench;

/** What the report says of a variant. */
enum Figure implements Keyed {
    /** Communication alone. */
    PURE_US,
    /** That, over the baseline's. */
    PURE_RATIO,
    /** OSU's: the part of the variant's own pure time that compute of the same length hides. */
    OVERLAP_PERCENT,
    /** The fixed work alone. */
    WORK_US,
    /** Communication with the fixed work. */
    OVERALL_US,
    /** The baseline's overall time over the variant's. */
    SPEED_UP,
    POSTING_US,
    /** A rank's CPU time during the overall time, less that of the work. */
    HOST_CPU_US,
    /** A persistent request's pure time over that of Bluejay's non-blocking call. */
    NONBLOCKING_RATIO,
    /** What a rank spends in MPI_Start, with no block of its own to copy. */
    START_US;

    boolean isOfPersistentOnly() {
        return this == NONBLOCKING_RATIO || this == START_US;
    }
}
