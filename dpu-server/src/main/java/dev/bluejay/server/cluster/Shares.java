package dev.bluejay.server.cluster;

/** Where in a buffer the bytes for, or from, each server of a team lie. */
public final class Shares {
    public final int[] offsets;
    public final int[] bytes;

    /** Makes room for teams of up to so many servers. */
    public Shares(int servers) {
        offsets = new int[servers];
        bytes = new int[servers];
    }

    public void set(int peer, int offset, int shareBytes) {
        offsets[peer] = offset;
        bytes[peer] = shareBytes;
    }

    public int offset(int peer) {
        return offsets[peer];
    }

    public int bytes(int peer) {
        return bytes[peer];
    }
}
