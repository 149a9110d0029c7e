package dev.bluejay.server.session;

import dev.bluejay.transport.Direction;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.TransferList;

/** The part of a batch that one lane carries, and how far it has come. */
final class Stripe {
    final TransferList transfers;

    private final Batch batch;

    /** How many of the transfers the lane has taken. */
    private int posted;

    /** How many of the lane's completions are still to come. */
    private int openPosts;

    private boolean ended;

    Stripe(Batch batch, Region staging) {
        this.batch = batch;
        transfers = new TransferList(staging);
    }

    void reset(Direction direction) {
        transfers.reset(direction);
        posted = 0;
        openPosts = 0;
        ended = false;
    }

    /** Returns whether the lane took any more of the transfers, and so owes one more completion. */
    boolean tryPost(Lane lane) {
        int taken = lane.post(transfers, posted);
        if (taken > 0) {
            posted += taken;
            openPosts++;
        }
        return taken > 0;
    }

    boolean isPosted() {
        return posted == transfers.size();
    }

    void onCompleted() {
        if (--openPosts == 0 && isPosted()) {
            end();
        }
    }

    /** Its lane must have been closed. */
    void fail() {
        if (!ended) {
            batch.fail();
            end();
        }
    }

    private void end() {
        ended = true;
        batch.onStripeEnded();
    }
}
