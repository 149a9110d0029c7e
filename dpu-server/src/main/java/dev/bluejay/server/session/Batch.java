package dev.bluejay.server.session;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.transport.Direction;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.TransferList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A chunk's reads from one host, or its writes to it, and how they are dealt out to the session's lanes. */
public final class Batch {
    /** Below this, one more post and completion cost more than a second lane saves. */
    private static final long LEAST_STRIPE_BYTES = 16 << 10;

    private static final long STRIPE_ALIGNMENT = 4096;

    private final Region staging;

    /** Neighbours merge here, before they are cut to lanes and keys. */
    private final TransferList wanted;

    private final List<Stripe> stripes = new ArrayList<>();
    private @Nullable HostBuffer buffer;
    private long bytes;
    private int openStripes;
    private boolean failed;

    public Batch(Region staging) {
        this.staging = staging;
        wanted = new TransferList(staging);
    }

    /** Empties the batch, which must have ended. */
    public void reset(Direction direction, HostBuffer hostBuffer) {
        wanted.reset(direction);
        buffer = hostBuffer;
        bytes = 0;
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

    boolean isEmpty() {
        return bytes == 0;
    }

    /** Gives each lane in turn an equal run of the bytes. */
    void postTo(Lanes lanes) {
        int count = Math.clamp(bytes / LEAST_STRIPE_BYTES, 1, lanes.count());
        long stripeBytes = Math.ceilDiv(bytes, count * STRIPE_ALIGNMENT) * STRIPE_ALIGNMENT;
        int index = 0;
        long offset = 0;
        for (int number = 0; index < wanted.size(); number++) {
            SessionLane lane = lanes.next();
            Stripe stripe = emptyStripe(number);
            for (long room = stripeBytes; room > 0 && index < wanted.size(); ) {
                long taken = cut(index, offset, room, stripe, lane.hostRail(), lanes.hostRails());
                room -= taken;
                offset += taken;
                if (offset == wanted.bytes(index)) {
                    index++;
                    offset = 0;
                }
            }
            openStripes++;
            lane.post(stripe);
        }
    }

    void fail() {
        failed = true;
    }

    void onStripeEnded() {
        openStripes--;
    }

    /** Adds to the stripe as much of a wanted transfer as fits the room and lies under one key, and returns that. */
    private long cut(int index, long offset, long room, Stripe stripe, int rail, int rails) {
        HostBuffer host = requireNonNull(buffer);
        long address = wanted.remoteAddress(index) + offset;
        long length = Math.min(
                Math.min(wanted.bytes(index) - offset, room), host.keys().leftInPiece(address));
        long key = host.keys().at(host.address(), address, rail, rails);
        stripe.transfers.add(wanted.localAddress(index) + offset, address, length, key);
        return length;
    }

    private Stripe emptyStripe(int number) {
        if (number == stripes.size()) {
            stripes.add(new Stripe(this, staging));
        }
        Stripe stripe = stripes.get(number);
        stripe.reset(wanted.direction());
        return stripe;
    }
}
