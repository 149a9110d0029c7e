package dev.bluejay.server.cluster;

import java.nio.ByteBuffer;

/** Servers that exchange with each other. All must post the same collectives, in the same order. */
public interface Team {
    /** Starts an alltoall in which every share, a server's own too, has this size. */
    Collective postEqual(ByteBuffer send, ByteBuffer receive, int shareBytes);

    Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received);

    /** An alltoall under way. It cannot be cancelled. */
    interface Collective {
        /** Advances it, and returns whether it has ended. Once it has, it must not be tested again. */
        boolean test();
    }
}
