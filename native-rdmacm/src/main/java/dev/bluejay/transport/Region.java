package dev.bluejay.transport;

/** Registered memory. It keeps its segment reachable. */
public interface Region extends AutoCloseable {
    /** What a peer must present to use the region. */
    long key();

    /** Says that many more transfers will follow, so that slow work which speeds them up is worth doing now. */
    default void expectReuse() {}

    /** Once this returns, no peer touches the memory through this region. Closing twice is harmless. */
    @Override
    void close();
}
