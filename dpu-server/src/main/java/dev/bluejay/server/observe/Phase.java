package dev.bluejay.server.observe;

import java.util.Locale;

/** The parts of a job's time on one server. The last three run from its first chunk to its last, and so overlap. */
public enum Phase {
    /** From the first local post to the outcome. */
    JOB,
    /** From the first local post to the last. */
    GATHER,
    /** From there to the ticket, which takes the posts of all other servers' ranks. */
    TICKET,
    /** From there to the first slot, behind earlier jobs. */
    QUEUE,
    READ,
    EXCHANGE,
    WRITE;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
        return label;
    }

    @SuppressWarnings("EnumOrdinal") // It indexes arrays, and letters between servers of one build.
    int index() {
        return ordinal();
    }
}
