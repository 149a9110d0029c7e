package dev.bluejay.server.collective;

/**
 * The root has one block, which all the others get. On the direct route it passes along a chain of nodes, from the
 * root's, so that no link carries it twice. Each server takes it from the host before it: from that host's server, it
 * would cross the DPU's port a second time.
 */
record Broadcast(int root) implements Collective {
    @Override
    public boolean sends(int member) {
        return member == root;
    }

    @Override
    public int senders(int members) {
        return 1;
    }

    @Override
    public boolean sharesBlocks() {
        return true;
    }

    @Override
    public boolean isReadBy(Placement placement, int peer) {
        return peer == placement.self() || peer == next(placement);
    }

    @Override
    public int heir(Placement placement) {
        int first = placement.peerOf(root);
        return placement.self() == first || next(placement) == first ? NO_PEER : next(placement);
    }

    private static int next(Placement placement) {
        return (placement.self() + 1) % placement.servers().size();
    }
}
