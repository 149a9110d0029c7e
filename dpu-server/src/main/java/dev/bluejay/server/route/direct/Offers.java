package dev.bluejay.server.route.direct;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.server.cluster.ControlMessage.Extent;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.collective.Collective;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.route.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Describes a member's blocks for another server's members. An offer ends where it is full or the keys change. */
final class Offers {
    private final Job job;
    private final HostBuffer send;
    private final int rails;
    private final int self;
    private final List<Offer> offers = new ArrayList<>();

    private Offers(Job job, int local) {
        this.job = job;
        send = job.request(local).send();
        rails = job.session(local).hostRails();
        self = job.placement().memberOf(local);
    }

    /** Those that a member makes as it posts, by peer. Its own block is left out, since its host copies that. */
    static List<List<Offer>> of(Job job, int local) {
        return IntStream.range(0, job.placement().servers().size())
                .mapToObj(peer -> new Offers(job, local).addBlocksFor(peer))
                .toList();
    }

    /** Those of a part of a shared block that a member has been given, to pass it on. */
    static List<Offer> ofPart(Job job, int local, long offset, long bytes) {
        Offers part = new Offers(job, local);
        part.add(Extent.ALL, part.self, offset, offset + bytes);
        return part.offers;
    }

    /** Offers count only for a job with the same members and operation. */
    static long digestOf(Job job) {
        return job.placement().digest()
                + ((long) job.operation().kind().code() << Integer.SIZE)
                + job.operation().root();
    }

    private List<Offer> addBlocksFor(int peer) {
        Placement placement = job.placement();
        Collective collective = job.collective();
        int[] receivers = placement.membersOf(peer);
        if (!collective.sends(self) || !collective.isReadBy(placement, peer)) {
            return offers;
        }
        if (!collective.sharesBlocks()) {
            for (int receiver = 0; receiver < receivers.length; receiver++) {
                int member = receivers[receiver];
                add(receiver, member, 0, member == self ? 0 : send.blockBytes(member));
            }
        } else if (peer != placement.self() || receivers.length > 1) {
            add(Extent.ALL, self, 0, send.blockBytes(self));
        }
        return offers;
    }

    private void add(int receiver, int member, long start, long end) {
        for (long offset = start; offset < end; ) {
            long address = send.blockAddress(member) + offset;
            long bytes = Math.min(end - offset, send.keys().leftInPiece(address));
            List<Long> keys = send.keys().onAllRails(send.address(), address, rails);
            if (offers.isEmpty() || !hasRoom(offers.getLast(), keys)) {
                offers.add(new Offer(job.id(), digestOf(job), self, keys, new ArrayList<>()));
            }
            offers.getLast().extents().add(new Extent(receiver, send.blockBytes(member), offset, address, bytes));
            offset += bytes;
        }
    }

    private static boolean hasRoom(Offer offer, List<Long> keys) {
        return offer.extents().size() < Offer.MOST_EXTENTS && offer.keys().equals(keys);
    }
}
