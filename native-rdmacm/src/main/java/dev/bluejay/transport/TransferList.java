package dev.bluejay.transport;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Transfers in one direction between one local region and a peer. A list is meant for reuse: it is an array
 * of {@code struct bj_transfer} that only ever grows, so posting it copies and allocates nothing.
 */
public final class TransferList {
    /** The longest single transfer. */
    public static final long TRANSFER_BYTES = 1L << 30;

    private static final int LOCAL_ADDRESS = 0;
    private static final int REMOTE_ADDRESS = 1;
    private static final int BYTES = 2;
    private static final int REMOTE_KEY = 3;
    private static final int FIELDS = 4;
    private static final int INITIAL_CAPACITY = 16;

    private final Region local;
    private MemorySegment entries = allocate(INITIAL_CAPACITY);
    private Direction direction = Direction.READ;
    private int size;

    public TransferList(Region local) {
        this.local = local;
    }

    /** Empties the list for a new use. */
    public void reset(Direction direction) {
        this.direction = direction;
        size = 0;
    }

    /**
     * Appends a transfer, cut where the local region's pieces meet, and joined to the last one if it continues that.
     */
    public void add(long localAddress, long remoteAddress, long bytes, long remoteKey) {
        if (bytes <= 0 || bytes > TRANSFER_BYTES) {
            throw new IllegalArgumentException("a transfer of " + bytes + " bytes");
        }
        for (long done = 0; done < bytes; ) {
            long part = Math.min(bytes - done, leftInPiece(localAddress + done));
            append(localAddress + done, remoteAddress + done, part, remoteKey);
            done += part;
        }
    }

    public int size() {
        return size;
    }

    public Direction direction() {
        return direction;
    }

    public long remoteKey(int index) {
        return get(index, REMOTE_KEY);
    }

    public long localAddress(int index) {
        return get(index, LOCAL_ADDRESS);
    }

    public long remoteAddress(int index) {
        return get(index, REMOTE_ADDRESS);
    }

    public long bytes(int index) {
        return get(index, BYTES);
    }

    Region local() {
        return local;
    }

    /** Where an entry lies, for as long as this list is reachable and does not grow. */
    long addressOf(int index) {
        return entries.address() + offsetOf(index);
    }

    private void append(long localAddress, long remoteAddress, long bytes, long remoteKey) {
        if (size > 0 && remoteKey(size - 1) == remoteKey && continuesLast(localAddress, remoteAddress, bytes)) {
            set(size - 1, BYTES, bytes(size - 1) + bytes);
            return;
        }
        if (offsetOf(size) == entries.byteSize()) {
            entries = allocate(2 * size).copyFrom(entries);
        }
        set(size, LOCAL_ADDRESS, localAddress);
        set(size, REMOTE_ADDRESS, remoteAddress);
        set(size, BYTES, bytes);
        set(size, REMOTE_KEY, remoteKey);
        size++;
    }

    private boolean continuesLast(long localAddress, long remoteAddress, long bytes) {
        long lastAddress = localAddress(size - 1);
        long lastBytes = bytes(size - 1);
        return lastAddress + lastBytes == localAddress
                && remoteAddress(size - 1) + lastBytes == remoteAddress
                && lastBytes + bytes <= Math.min(TRANSFER_BYTES, leftInPiece(lastAddress));
    }

    private long leftInPiece(long localAddress) {
        long pieceBytes = local.pieceBytes();
        return pieceBytes == 0 ? Long.MAX_VALUE : pieceBytes - localAddress % pieceBytes;
    }

    private long get(int index, int field) {
        return entries.getAtIndex(JAVA_LONG, (long) index * FIELDS + field);
    }

    private void set(int index, int field, long value) {
        entries.setAtIndex(JAVA_LONG, (long) index * FIELDS + field, value);
    }

    private static long offsetOf(int index) {
        return (long) index * FIELDS * Long.BYTES;
    }

    private static MemorySegment allocate(int capacity) {
        return Arena.ofAuto().allocate(offsetOf(capacity), Long.BYTES);
    }
}
