package dev.bluejay.server.collective;

import dev.bluejay.protocol.Operation;

/** What a call means: whose blocks go where. Their sizes and places are in the members' requests. */
public sealed interface Collective permits Alltoall, Allgather, Broadcast {
    int NO_PEER = -1;

    static Collective of(Operation operation) {
        return switch (operation.kind()) {
            case ALLTOALL -> new Alltoall();
            case ALLGATHER -> new Allgather();
            case BROADCAST -> new Broadcast(operation.root());
        };
    }

    /** Whether this member has a block for each member. If not, it has none. */
    boolean sends(int member);

    /** How many of a group's members send. */
    int senders(int members);

    /**
     * Whether a sender has one block for all. Then that enters each server once, and is never written to its sender.
     */
    boolean sharesBlocks();

    /** Whether a peer takes the blocks of this server's members straight from them. */
    default boolean isReadBy(Placement placement, int peer) {
        return true;
    }

    /** The peer that takes what this server receives, from its first member once that has it; or {@link #NO_PEER}. */
    default int heir(Placement placement) {
        return NO_PEER;
    }
}
