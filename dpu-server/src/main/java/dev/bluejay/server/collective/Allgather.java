package dev.bluejay.server.collective;

/** Every member has one block, which all the others get. */
record Allgather() implements Collective {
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
        return true;
    }
}
