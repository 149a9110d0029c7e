package dev.bluejay.server.cluster;

/** Staged jobs of one class take their turns in one order on all servers. Neither class waits for the other. */
public enum SizeClass {
    SMALL,
    LARGE
}
