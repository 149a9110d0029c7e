package dev.bluejay.server.mpi;

import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.Team;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;

/**
 * Some of the servers, whose alltoalls are sends and receives. A communicator for them would take a blocking call to
 * make, and programs use many sets of servers. Two servers post what they share in one order, so a tag is enough.
 *
 * @param self this server's place among them
 */
record PartialTeam(Mpi mpi, List<Integer> servers, int self, int tag) implements Team {
    @Override
    public Collective postEqual(ByteBuffer send, ByteBuffer receive, int shareBytes) {
        Shares shares = new Shares(servers.size());
        for (int peer = 0; peer < servers.size(); peer++) {
            shares.set(peer, peer * shareBytes, shareBytes);
        }
        return postUnequal(send, shares, receive, shares);
    }

    @Override
    public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
        ArrayDeque<Mpi.Request> open = new ArrayDeque<>(2 * servers.size());
        for (int peer = 0; peer < servers.size(); peer++) {
            if (received.bytes(peer) > 0) {
                open.add(mpi.postReceive(receive, received.offset(peer), received.bytes(peer), servers.get(peer), tag));
            }
        }
        // Each server begins with its successor, so that none gets all the first shares at once.
        for (int step = 1; step <= servers.size(); step++) {
            int peer = (self + step) % servers.size();
            if (sent.bytes(peer) > 0) {
                open.add(mpi.postSend(send, sent.offset(peer), sent.bytes(peer), servers.get(peer), tag));
            }
        }
        return () -> {
            while (!open.isEmpty() && open.element().test()) {
                open.remove();
            }
            return open.isEmpty();
        };
    }
}
