package dev.bluejay.transport;

/** What a peer may do with a region, in the order of {@code enum bj_access}. */
public enum Access {
    /** Nothing: the region is the near end of transfers. */
    LOCAL,
    REMOTE_READ,
    REMOTE_WRITE
}
