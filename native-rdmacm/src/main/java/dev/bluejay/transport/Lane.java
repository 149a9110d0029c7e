package dev.bluejay.transport;

/**
 * One reliable, ordered connection. No method blocks: each declines when there is no room, and on a lane that is
 * broken or closed.
 */
public interface Lane extends AutoCloseable {
    /** The longest message. */
    int MESSAGE_BYTES = 4096;

    /** The number of this end's device, which says which of a region's keys the peer must use on this lane. */
    int rail();

    /** Whether it was opened by {@link Transport#connectReadOnly}. */
    boolean isReadOnly();

    /** For a lane that this end connected: whether its ends have different addresses, as they do on two machines. */
    boolean crossesNetwork();

    /** Sends a message, unless the peer has no receive posted for it. */
    boolean trySend(byte[] message);

    /** Posts an empty write with immediate data, unless the peer has no receive posted for it. */
    boolean tryNotify(int immediate);

    /**
     * Starts as many transfers as there is room for, beginning at index {@code from}, and returns how many. Unless that
     * is 0, one {@link LaneListener#onCompleted} follows for all of them.
     */
    int post(TransferList transfers, int from);

    /**
     * Once this returns the lane gives no event, and nothing touches this process's memory through it. What was sent
     * just before may be dropped. Closing twice is harmless.
     */
    @Override
    void close();
}
