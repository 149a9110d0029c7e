package dev.bluejay.server.cluster;

/** Where in a buffer the bytes for, or from, each server of a team lie. */
@SuppressWarnings("ArrayRecordComponent") // They are the tables that MPI takes.
public record Shares(int[] offsets, int[] bytes) {
    /** Makes room for teams of up to so many servers. */
    public Shares(int servers) {
        this(new int[servers], new int[servers]);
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
