package dev.bluejay.transport;

/** Which way a transfer moves data, as the side that posts it sees it. */
public enum Direction {
    READ,
    WRITE
}
