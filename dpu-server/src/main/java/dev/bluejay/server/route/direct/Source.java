package dev.bluejay.server.route.direct;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.Keys;
import dev.bluejay.server.cluster.ControlMessage.Extent;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.route.Job;
import java.util.List;

/** An offer, and how much of it has been read. */
final class Source {
    final int member;
    final Keys keys;

    /** Sources with lower turns are read first. */
    final long turn;

    private final List<Extent> extents;
    private final long[] takenBytes;

    /** All extents before this one have been taken whole. */
    private int first;

    Source(Offer offer, long turn) {
        this.turn = turn;
        member = offer.member();
        keys = new Keys(offer.keys(), 0);
        extents = offer.extents();
        takenBytes = new long[extents.size()];
    }

    boolean isSpent() {
        return first == extents.size();
    }

    /** Adds to an empty chunk as much as fits, of the blocks whose receivers have posted and agree on the size. */
    void fill(DirectChunk chunk, Job job) {
        for (int i = first; i < extents.size() && chunk.roomBytes() > 0; i++) {
            Extent extent = extents.get(i);
            int bytes = (int) Math.min(extent.bytes() - takenBytes[i], chunk.roomBytes());
            if (bytes > 0 && job.hasPosted(extent.local())) {
                HostBuffer receive = job.request(extent.local()).receive();
                if (receive.blockBytes(member) == extent.blockBytes()) {
                    long target = receive.blockAddress(member) + extent.offset();
                    chunk.add(extent.address() + takenBytes[i], extent.local(), target + takenBytes[i], bytes);
                    takenBytes[i] += bytes;
                }
            }
        }
        while (!isSpent() && takenBytes[first] == extents.get(first).bytes()) {
            first++;
        }
    }
}
