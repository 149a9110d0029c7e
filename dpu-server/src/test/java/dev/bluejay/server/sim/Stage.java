package dev.bluejay.server.sim;

import java.util.List;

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
    READING,
    EXCHANGING,
    WRITING,
    /** A recoverable staged job is written here, and awaits word of the other servers. */
    CONFIRMING,
    /** These four are the states of a job on the direct route. */
    EARLY,
    TICKETED,
    WRITTEN,
    RECALLING,
    /** The rank awaits the result of a ballot. */
    VOTING,
    /** Its server has counted a ballot, and the result is on its way to another. */
    ANNOUNCING,
    /** A success is on its way to the rank. */
    DONE,
    /** A failure is on its way to the rank. */
    FAILED;

    boolean isDirect() {
        return List.of(EARLY, TICKETED, WRITTEN, RECALLING).contains(this);
    }

    boolean isStaged() {
        return List.of(QUEUED, READING, EXCHANGING, WRITING, CONFIRMING).contains(this);
    }
}
