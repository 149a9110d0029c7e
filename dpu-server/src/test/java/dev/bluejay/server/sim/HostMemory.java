package dev.bluejay.server.sim;

import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Limits;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Direction;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One host's regions, as its NICs see them. A key opens one piece of one region, on one rail. */
final class HostMemory {
    /** Hears of each transfer on a region as a server posts it. */
    interface Watcher {
        Watcher NONE = (_, _, _, _) -> {};

        void onPosted(int server, Direction direction, long offset, long bytes);
    }

    /**
     * A buffer.
     *
     * @param bytes as much of its start as is registered
     * @param spoiled whether the region does not fit its request, so that a denial is the host's own fault
     */
    record Registration(long address, MemorySegment bytes, Access access, boolean spoiled, Watcher watcher) {}

    /** The low bits of a key, which tell the keys of one region apart. */
    private static final int INDEX_BITS = 20;

    private final Map<Long, Registration> regions = new HashMap<>();
    private final int rank;
    private final long pieceBytes;
    private final Consumer<Boolean> onDenial;
    private int rails;

    /** Regions are whole if {@code pieceBytes} is 0. A denial says whether it was on a data lane. */
    HostMemory(int rank, long pieceBytes, Consumer<Boolean> onDenial) {
        this.rank = rank;
        this.pieceBytes = pieceBytes;
        this.onDenial = onDenial;
    }

    /** How many devices the host's lanes have used so far. */
    int rails() {
        return rails;
    }

    void useRail(int rail) {
        rails = Math.max(rails, rail + 1);
    }

    /** Returns the keys of a buffer, which are the same whenever it is registered under the same number. */
    Keys register(int number, boolean forWriting, int lengthBytes, Registration registration) {
        long region = ((long) rank << INDEX_BITS) + 2L * (number + 1) + (forWriting ? 1 : 0);
        long address = registration.address();
        regions.put(region, registration);
        List<Long> table = new ArrayList<>();
        for (long piece = 0; piece <= pieceOf(address, address + Math.max(0, lengthBytes - 1)); piece++) {
            for (int rail = 0; rail < rails; rail++) {
                table.add(key(region, piece, rail));
            }
        }
        return new Keys(table, pieceBytes);
    }

    static boolean isForWriting(long key) {
        return (key >> INDEX_BITS) % 2 == 1;
    }

    void deregister(Keys keys) {
        regions.remove(keys.table().getFirst() >> INDEX_BITS);
    }

    void onPosted(int server, Direction direction, long key, long address, long bytes) {
        Registration region = regions.get(key >> INDEX_BITS);
        if (region != null) {
            region.watcher().onPosted(server, direction, address - region.address(), bytes);
        }
    }

    /** Returns the bytes that a transfer names, or null if it is denied through the host's own fault. */
    MemorySegment find(Direction direction, int rail, boolean dataLane, long key, long address, long bytes) {
        Registration region = regions.get(key >> INDEX_BITS);
        if (region == null) {
            throw new Violation("a " + direction + " on rank " + rank + " uses key " + key
                    + ", whose request has had its outcome or never was");
        }
        long offset = address - region.address();
        long piece = pieceOf(region.address(), address);
        if (key != key(key >> INDEX_BITS, piece, rail) || piece != pieceOf(region.address(), address + bytes - 1)) {
            throw new Violation("a " + direction + " of " + bytes + " bytes at offset " + offset + " on rank " + rank
                    + " has the key of another piece or rail");
        }
        Access needed = direction == Direction.READ ? Access.REMOTE_READ : Access.REMOTE_WRITE;
        if (region.access() == needed
                && offset >= 0
                && offset + bytes <= region.bytes().byteSize()) {
            return region.bytes().asSlice(offset, bytes);
        }
        if (!region.spoiled()) {
            throw new Violation("a " + direction + " of " + bytes + " bytes at offset " + offset + " does not fit rank "
                    + rank + "'s region of " + region.bytes().byteSize() + " bytes with " + region.access());
        }
        onDenial.accept(dataLane);
        return null;
    }

    private long pieceOf(long start, long address) {
        return pieceBytes == 0 ? 0 : address / pieceBytes - start / pieceBytes;
    }

    private static long key(long region, long piece, int rail) {
        return (region << INDEX_BITS) + piece * Limits.RAILS + rail;
    }
}
