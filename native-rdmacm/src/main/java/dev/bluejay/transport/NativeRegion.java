package dev.bluejay.transport;

import java.lang.foreign.MemorySegment;

/** Owns a {@code struct bj_region}. */
final class NativeRegion implements Region {
    private final NativeTransport transport;
    private final long pointer;
    private final long key;
    private final MemorySegment memory;
    private boolean closed;

    NativeRegion(NativeTransport transport, long pointer, MemorySegment memory) {
        this.transport = transport;
        this.pointer = pointer;
        this.key = Library.keyOf(pointer);
        this.memory = memory;
    }

    @Override
    public long key() {
        return key;
    }

    @Override
    public void expectReuse() {
        if (!closed) {
            transport.expectReuse(pointer);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            transport.release(this, pointer);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    boolean belongsTo(NativeTransport candidate) {
        return transport == candidate;
    }

    long pointer() {
        if (closed || !memory.scope().isAlive()) {
            throw new IllegalStateException("the local region, or the arena of its memory, has been closed");
        }
        return pointer;
    }
}
