package dev.bluejay.server.collective;

/** Every member has a block of its own for each member. */
record Alltoall() implements Collective {
    @Override
    public boolean sends(int member) {
        return true;
    }

    @Override
    public int senders(int members) {
        return members;
    }

    @Override
    public boolean sharesBlocks() {
        return false;
    }
}
