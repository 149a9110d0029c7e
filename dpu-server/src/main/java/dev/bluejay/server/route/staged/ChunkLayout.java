package dev.bluejay.server.route.staged;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.collective.Placement;
import java.util.function.IntFunction;

/**
 * Where each piece of one job's chunks lies on this server. A piece is one block's slice; a share holds its pieces in
 * the order of source, then destination. Offsets count from the start of a slot, whose send area comes first.
 */
public final class ChunkLayout {
    /** Receives the pieces of a chunk. */
    public interface Pieces {
        void onPiece(int local, long hostAddress, int slotOffset, int bytes);
    }

    private static final Pieces MEASURE_ONLY = (_, _, _, _) -> {};

    private final Plan plan;
    private final Placement placement;
    private final IntFunction<Request> requests;
    private final boolean equalShares;
    private final int areaBytes;

    /**
     * @param requests by local member
     * @param even whether all blocks of the job, on every server, have one size
     */
    public ChunkLayout(Plan plan, Placement placement, IntFunction<Request> requests, boolean even, int areaBytes) {
        this.plan = plan;
        this.placement = placement;
        this.requests = requests;
        this.areaBytes = areaBytes;
        equalShares = even && placement.isBalanced() && plan.windows() == 1 && plan.regroups();
    }

    public Plan plan() {
        return plan;
    }

    /** Whether every share of every chunk, a server's own too, has one size on all servers. */
    public boolean hasEqualShares() {
        return equalShares;
    }

    /**
     * Works out what the exchange must move for a chunk. A server's own share is part of that only if the plan
     * regroups. Otherwise it is written to its hosts from where it was read, so that no large block is copied.
     */
    public void placeShares(long chunk, Shares sent, Shares received) {
        int sentOffset = 0;
        int receivedOffset = 0;
        for (int peer = 0; peer < placement.peers(); peer++) {
            int sentBytes = Plan.shareBytes(walk(chunk, peer, true, 0, MEASURE_ONLY));
            int receivedBytes = isExchanged(peer) ? Plan.shareBytes(walk(chunk, peer, false, 0, MEASURE_ONLY)) : 0;
            sent.set(peer, sentOffset, isExchanged(peer) ? sentBytes : 0);
            received.set(peer, receivedOffset, receivedBytes);
            sentOffset += sentBytes;
            receivedOffset += receivedBytes;
        }
        if (Math.max(sentOffset, receivedOffset) > areaBytes) {
            throw new IllegalStateException("chunk " + chunk + " of " + plan + " overruns its slot");
        }
    }

    /** Visits the pieces that local members send. */
    public void forEachOutgoing(long chunk, Shares sent, Pieces pieces) {
        for (int peer = 0; peer < placement.peers(); peer++) {
            walk(chunk, peer, true, sent.offset(peer), pieces);
        }
    }

    /** Visits the pieces that local members receive. */
    public void forEachIncoming(long chunk, Shares sent, Shares received, Pieces pieces) {
        for (int peer = 0; peer < placement.peers(); peer++) {
            walk(chunk, peer, false, isExchanged(peer) ? areaBytes + received.offset(peer) : sent.offset(peer), pieces);
        }
    }

    /** Where in its area the status word of a share lies, or -1 if that share is not sent. */
    public static int statusOffset(Shares shares, int peer) {
        return shares.bytes(peer) == 0 ? -1 : shares.offset(peer) + shares.bytes(peer) - Plan.STATUS_BYTES;
    }

    private boolean isExchanged(int peer) {
        return peer != placement.self() || plan.regroups();
    }

    /** Visits the pieces of the share for or from one peer, and returns the sum of their sizes. */
    private int walk(long chunk, int peer, boolean outgoing, int shareOffset, Pieces pieces) {
        if (!plan.pairs(chunk, placement.self(), peer)) {
            return 0;
        }
        int[] others = placement.membersOf(peer);
        int sources = outgoing ? placement.locals() : others.length;
        int destinations = outgoing ? others.length : placement.locals();
        long start = plan.sliceStart(chunk);
        int offset = shareOffset;
        for (int source = 0; source < sources; source++) {
            for (int destination = 0; destination < destinations; destination++) {
                int local = outgoing ? source : destination;
                int other = others[outgoing ? destination : source];
                HostBuffer buffer = outgoing
                        ? requests.apply(local).send()
                        : requests.apply(local).receive();
                int bytes = Math.clamp(buffer.blockBytes(other) - start, 0, plan.sliceBytes());
                if (bytes > 0) {
                    pieces.onPiece(local, buffer.blockAddress(other) + start, offset, bytes);
                    offset += bytes;
                }
            }
        }
        return offset - shareOffset;
    }
}
