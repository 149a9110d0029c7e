package dev.bluejay.server.route.direct;

import dev.bluejay.protocol.Keys;
import dev.bluejay.server.cluster.ControlMessage.Extent;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.collective.Placement;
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
            if (takenBytes[i] == extent.bytes()) {
                continue;
            }
            if (extent.local() == Extent.ALL) {
                takeForAll(i, chunk, job);
            } else if (expects(job, extent.local(), extent)) {
                long offset = take(i, chunk, chunk.roomBytes());
                chunk.addWrite(extent.local(), targetOf(job, extent.local()) + offset);
            }
        }
        while (!isSpent() && takenBytes[first] == extents.get(first).bytes()) {
            first++;
        }
    }

    /** The bytes enter this server once, so they wait for its last member. */
    private void takeForAll(int index, DirectChunk chunk, Job job) {
        Placement placement = job.placement();
        for (int local = 0; local < placement.locals(); local++) {
            if (!expects(job, local, extents.get(index))) {
                return;
            }
        }
        long offset = take(index, chunk, chunk.roomBytes() - DirectChunk.SCRATCH_BYTES);
        chunk.holdOnePart(offset);
        for (int local = 0; local < placement.locals(); local++) {
            if (placement.memberOf(local) != member) {
                chunk.addWrite(local, targetOf(job, local) + offset);
            }
        }
    }

    /** Adds the read of an extent's next bytes, and returns where in their block they lie. */
    private long take(int index, DirectChunk chunk, int mostBytes) {
        Extent extent = extents.get(index);
        long before = takenBytes[index];
        int bytes = (int) Math.min(extent.bytes() - before, mostBytes);
        chunk.addRead(extent.address() + before, bytes);
        takenBytes[index] += bytes;
        return extent.offset() + before;
    }

    private boolean expects(Job job, int local, Extent extent) {
        return job.hasPosted(local) && job.request(local).receive().blockBytes(member) == extent.blockBytes();
    }

    private long targetOf(Job job, int local) {
        return job.request(local).receive().blockAddress(member);
    }
}
