package dev.bluejay.transport;

/** Registered memory. It keeps its segment reachable. */
public interface Region extends AutoCloseable {
    /** What a peer must present to use the region. */
    long key();

    /** Once this returns, no peer touches the memory through this region. Closing twice is harmless. */
    @Override
    void close();
}
