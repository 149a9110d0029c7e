package dev.bluejay.server.session;

import dev.bluejay.transport.Direction;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.TransferList;

/** A chunk's reads from one host, or its writes to it, and how far they have come. */
public final class Batch {
    final TransferList transfers;

    /** How many of the transfers the lane has taken. */
    int posted;

    /** How many of the lane's completions are still to come. */
    int openPosts;

    boolean failed;

    public Batch(Region staging) {
        transfers = new TransferList(staging);
    }

    /** Empties the batch, which must have ended. */
    public void reset(Direction direction, long hostKey) {
        transfers.reset(direction, hostKey);
        posted = 0;
        openPosts = 0;
        failed = false;
    }

    public void add(long stagingAddress, long hostAddress, int bytes) {
        transfers.add(stagingAddress, hostAddress, bytes);
    }

    /** Whether the transport has let go of the batch's staging, after success or failure. */
    public boolean hasEnded() {
        return failed || (isPosted() && openPosts == 0);
    }

    public boolean hasFailed() {
        return failed;
    }

    boolean isPosted() {
        return posted == transfers.size();
    }
}
