package dev.bluejay.server.sim;

/** A bug put into a run on purpose, to show that the simulation would catch it. */
enum Defect {
    NONE,
    /** The last server runs its newest ticket ahead of older ones. */
    TICKET_ORDER,
    /** Servers take a write for ended as soon as it is posted, and so free its slot while the NIC still reads it. */
    EARLY_SLOT,
    /** A lane swallows its third completion. */
    LOST_COMPLETION,
    /** Hosts act on the first copy of an outcome, and not on the last. */
    FIRST_COPY,
    /** A recall is answered at once, and never reaches the server that reads. */
    NO_RECALL,
    /** A server passes part of a broadcast on once its writes have completed, as if it had read nothing behind them. */
    NO_FLUSH,
    /** A recoverable job is confirmed to a server as soon as that one has written its own part. */
    EARLY_CONFIRMATION
}
