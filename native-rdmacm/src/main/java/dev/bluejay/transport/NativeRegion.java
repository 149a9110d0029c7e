package dev.bluejay.transport;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** Owns a {@code struct bj_region}. */
final class NativeRegion implements Region {
    private static final int PIECE_BYTES = 0;
    private static final int PIECES = 1;
    private static final int RAILS = 2;
    private static final int KEYS = 3;

    private final NativeTransport transport;
    private final long pointer;
    private final long pieceBytes;
    private final int rails;
    private final List<Long> keys;
    private final MemorySegment memory;
    private boolean closed;

    NativeRegion(NativeTransport transport, long pointer, MemorySegment memory) {
        this.transport = transport;
        this.pointer = pointer;
        this.memory = memory;
        pieceBytes = field(PIECE_BYTES);
        rails = (int) field(RAILS);
        Long[] table = new Long[(int) field(PIECES) * rails];
        Arrays.setAll(table, index -> Downcalls.longAt(field(KEYS) + (long) index * Long.BYTES));
        keys = List.of(table);
    }

    @Override
    public long pieceBytes() {
        return pieceBytes;
    }

    @Override
    public List<Long> keysOf(MemorySegment part) {
        if (pieceBytes == 0) {
            return keys;
        }
        int last = pieceOf(part.address() + part.byteSize() - 1);
        return keys.subList(pieceOf(part.address()) * rails, (last + 1) * rails);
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

    private int pieceOf(long address) {
        return (int) (address / pieceBytes - memory.address() / pieceBytes);
    }

    private long field(int index) {
        return Downcalls.longAt(pointer + (long) index * Long.BYTES);
    }
}
