package dev.bluejay.server.route.direct;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.server.cluster.ControlMessage.Extent;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.route.Job;
import java.util.ArrayList;
import java.util.List;

/** Describes a member's blocks for another server's members. */
final class Offers {
    private Offers() {}

    /**
     * An offer ends where it is full or the buffer's keys change. Empty blocks are left out, and so is the member's own,
     * which its host copies.
     */
    static List<Offer> of(Job job, int local, int peer) {
        Placement placement = job.placement();
        HostBuffer send = job.request(local).send();
        int rails = job.session(local).hostRails();
        int self = placement.memberOf(local);
        int[] receivers = placement.membersOf(peer);
        List<Offer> offers = new ArrayList<>();
        for (int receiver = 0; receiver < receivers.length; receiver++) {
            long blockBytes = receivers[receiver] == self ? 0 : send.blockBytes(receivers[receiver]);
            for (long offset = 0; offset < blockBytes; ) {
                long address = send.blockAddress(receivers[receiver]) + offset;
                long bytes = Math.min(blockBytes - offset, send.keys().leftInPiece(address));
                List<Long> keys = send.keys().onAllRails(send.address(), address, rails);
                if (offers.isEmpty() || !hasRoom(offers.getLast(), keys)) {
                    offers.add(new Offer(job.id(), placement.digest(), self, keys, new ArrayList<>()));
                }
                offers.getLast().extents().add(new Extent(receiver, blockBytes, offset, address, bytes));
                offset += bytes;
            }
        }
        return offers;
    }

    private static boolean hasRoom(Offer offer, List<Long> keys) {
        return offer.extents().size() < Offer.MOST_EXTENTS && offer.keys().equals(keys);
    }
}
