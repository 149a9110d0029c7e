package dev.bluejay.transport;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** Registered memory. It keeps its segment reachable. */
public interface Region extends AutoCloseable {
    /**
     * 0 if the region is whole. If a device cannot hold that much, its pieces meet at the multiples of this in memory.
     */
    long pieceBytes();

    /** What a peer must present to use part of the region: for each piece that the part touches, one key per rail. */
    List<Long> keysOf(MemorySegment part);

    /** Says that many more transfers will follow, so that slow work which speeds them up is worth doing now. */
    default void expectReuse() {}

    /**
     * Once this returns, no peer touches the memory through this region, but for a read that has begun on a read-only
     * lane that is still open. Closing twice is harmless.
     */
    @Override
    void close();
}
