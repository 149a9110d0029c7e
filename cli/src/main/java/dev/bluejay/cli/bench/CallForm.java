package dev.bluejay.cli.bench;

/** How the measured collective is called. The C program knows these by their names. */
public enum CallForm {
    NONBLOCKING,
    /** Beside the non-blocking call. */
    PERSISTENT,
    /** Only of alltoall. It has only a pure time. */
    BLOCKING
}
