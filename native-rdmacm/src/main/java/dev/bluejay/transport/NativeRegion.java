package dev.bluejay.transport;

import static dev.bluejay.transport.Downcalls.call;
import static dev.bluejay.transport.LibraryLoader.function;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** Owns a {@code struct bj_region}. */
final class NativeRegion implements Region {
    private static final int PIECE_BYTES = 0;
    private static final int PIECES = 1;
    private static final int RAILS = 2;
    private static final int KEYS = 3;

    private static final MemorySegment REGISTER = function("bj_region_register");
    private static final MemorySegment EXPECT_REUSE = function("bj_region_expect_reuse");
    private static final MemorySegment DEREGISTER = function("bj_region_deregister");

    private final NativeTransport transport;
    private final long pointer;
    private final long pieceBytes;
    private final int rails;
    private final List<Long> keys;
    private final MemorySegment memory;
    private boolean closed;

    @SuppressWarnings("EnumOrdinal")
    NativeRegion(NativeTransport transport, MemorySegment memory, Access access) {
        this.transport = transport;
        this.memory = memory;
        pointer = SetupCall.forPointer(
                REGISTER, transport.pointer(), memory.address(), memory.byteSize(), access.ordinal());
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
            call(EXPECT_REUSE, transport.pointer(), pointer);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            call(DEREGISTER, transport.pointer(), pointer);
            transport.forget(this);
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
