package dev.bluejay.client;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Memory from {@link Bluejay#allocate}. Any slice or view of it shares its registration. It lives until it is closed.
 */
public final class RegisteredBuffer implements AutoCloseable {
    private final HostMemory owner;
    private final MemorySegment segment;

    RegisteredBuffer(HostMemory owner, MemorySegment segment) {
        this.owner = owner;
        this.segment = segment;
    }

    /** The whole memory. */
    public MemorySegment segment() {
        return segment;
    }

    /** A new view of the whole memory, which must be under 2 GiB, in the machine's byte order. */
    public ByteBuffer buffer() {
        return segment.asByteBuffer().order(ByteOrder.nativeOrder());
    }

    /**
     * Frees the memory. Closing twice is harmless.
     *
     * @throws IllegalStateException if a request that uses it has not been seen to end, or is persistent and open
     */
    @Override
    public void close() {
        owner.free(segment);
    }
}
