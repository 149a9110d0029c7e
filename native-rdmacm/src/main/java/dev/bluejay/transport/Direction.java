package dev.bluejay.transport;

/** Which way a transfer moves data, as the side that posts it sees it, in the order of {@code enum bj_direction}. */
public enum Direction {
    READ,
    WRITE
}
