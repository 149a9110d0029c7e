package dev.bluejay.server.session;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.Keys;
import dev.bluejay.transport.Direction;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.TransferList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads from one host's buffer, or writes to it, that are posted together and striped over its connection's lanes. */
public final class Batch {
    /** Below this, one more post and completion cost more than a second lane saves. */
    private static final long LEAST_STRIPE_BYTES = 16 << 10;

    private static final long STRIPE_ALIGNMENT = 4096;

    private final Region staging;

    /** Neighbours merge here, before they are cut to lanes and keys. */
    private final TransferList wanted;

    private final List<Stripe> stripes = new ArrayList<>();
    private long bytes;
    private int usedStripes;
    private int openStripes;
    private boolean failed;

    public Batch(Region staging) {
        this.staging = staging;
        wanted = new TransferList(staging);
    }

    /** Empties the batch, which must have ended. */
    public void reset(Direction direction) {
        wanted.reset(direction);
        bytes = 0;
        usedStripes = 0;
        failed = false;
    }

    public void add(long stagingAddress, long hostAddress, int length) {
        wanted.add(stagingAddress, hostAddress, length, 0);
        bytes += length;
    }

    /** Whether every lane has let go of the batch's staging, after success or failure. */
    public boolean hasEnded() {
        return openStripes == 0;
    }

    public boolean hasFailed() {
        return failed;
    }

    public long bytes() {
        return bytes;
    }

    /** Gives each lane in turn an equal run of the bytes, or fails at once if the connection has ended. */
    public void post(Connection connection, HostBuffer buffer) {
        post(connection, buffer.keys(), buffer.address());
    }

    /** The same, under the keys of memory that begins at {@code start}. */
    public void post(Connection connection, Keys keys, long start) {
        if (!connection.isOpen()) {
            failed = bytes > 0;
            return;
        }
        int count = Math.clamp(bytes / LEAST_STRIPE_BYTES, 1, connection.lanes.size());
        long stripeBytes = Math.ceilDiv(bytes, count * STRIPE_ALIGNMENT) * STRIPE_ALIGNMENT;
        int index = 0;
        long offset = 0;
        for (int number = 0; index < wanted.size(); number++) {
            SessionLane lane = connection.nextLane();
            Stripe stripe = emptyStripe(number);
            for (long room = stripeBytes; room > 0 && index < wanted.size(); ) {
                // A transfer lies under one key.
                long address = wanted.remoteAddress(index) + offset;
                long taken = Math.min(Math.min(wanted.bytes(index) - offset, room), keys.leftInPiece(address));
                long key = keys.at(start, address, lane.hostRail(), connection.hostRails());
                stripe.transfers.add(wanted.localAddress(index) + offset, address, taken, key);
                room -= taken;
                offset += taken;
                if (offset == wanted.bytes(index)) {
                    index++;
                    offset = 0;
                }
            }
            start(stripe, lane);
        }
    }

    /**
     * Reads one byte behind these writes, on each lane that has just been given some. RDMA may complete a write before
     * its bytes are in memory, where a read on another lane would miss them; a read on the same lane waits for them.
     *
     * @param scratchAddress of staging that nothing else uses, with a byte for each lane
     */
    public void postBehind(Batch writes, Connection connection, HostBuffer buffer, long scratchAddress) {
        reset(Direction.READ);
        failed = !connection.isOpen();
        for (int number = 0; !failed && number < writes.usedStripes; number++) {
            SessionLane lane = requireNonNull(writes.stripes.get(number).lane);
            long key = buffer.keys().at(buffer.address(), buffer.address(), lane.hostRail(), connection.hostRails());
            Stripe stripe = emptyStripe(number);
            stripe.transfers.add(scratchAddress + number, buffer.address(), 1, key);
            start(stripe, lane);
        }
    }

    private void start(Stripe stripe, SessionLane lane) {
        usedStripes++;
        openStripes++;
        stripe.lane = lane;
        lane.post(stripe);
    }

    private Stripe emptyStripe(int number) {
        if (number == stripes.size()) {
            stripes.add(new Stripe());
        }
        Stripe stripe = stripes.get(number);
        stripe.transfers.reset(wanted.direction());
        stripe.posted = 0;
        stripe.openPosts = 0;
        stripe.ended = false;
        return stripe;
    }

    /** The part of the batch that one lane carries, and how far it has come. */
    final class Stripe {
        private final TransferList transfers = new TransferList(staging);

        private @Nullable SessionLane lane;

        /** How many of the transfers the lane has taken. */
        private int posted;

        /** How many of the lane's completions are still to come. */
        private int openPosts;

        private boolean ended;

        /** Returns whether the lane took any more of the transfers, and so owes one more completion. */
        boolean tryPost(Lane carrier) {
            int taken = carrier.post(transfers, posted);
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
                failed = true;
                end();
            }
        }

        private void end() {
            ended = true;
            openStripes--;
        }
    }
}
