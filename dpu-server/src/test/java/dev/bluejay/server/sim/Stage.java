package dev.bluejay.server.sim;

/** Where a rank, or one of its jobs on its server, stands. A rank may be in several at once. */
enum Stage {
    /** The rank is in the run, whatever else holds. */
    ADMITTED,
    /** It has yet to add all its lanes. */
    JOINING,
    GATHERING,
    READY,
    /** The job has a ticket, and chunks that have no slot yet. */
    QUEUED,
    /** Its server is blocked in the making of a team. */
    MAKING_TEAM,
    READING,
    EXCHANGING,
    WRITING,
    /** A success is on its way to the rank. */
    DONE,
    /** A failure is on its way to the rank. */
    FAILED
}
