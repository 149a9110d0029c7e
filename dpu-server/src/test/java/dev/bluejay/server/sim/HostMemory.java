package dev.bluejay.server.sim;

import dev.bluejay.transport.Access;
import dev.bluejay.transport.Direction;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** One host's regions, as its NIC sees them. */
final class HostMemory {
    private record Registration(long address, MemorySegment bytes, Access access, boolean spoiled) {}

    private final Map<Long, Registration> regions = new HashMap<>();
    private final int rank;
    private final Runnable onDenial;
    private long lastKey;

    HostMemory(int rank, Runnable onDenial) {
        this.rank = rank;
        this.onDenial = onDenial;
        lastKey = (long) rank << Integer.SIZE;
    }

    /**
     * Returns the key.
     *
     * @param spoiled whether the region does not fit its request, so that a denial is the host's own fault
     */
    long register(long address, MemorySegment bytes, Access access, boolean spoiled) {
        regions.put(++lastKey, new Registration(address, bytes, access, spoiled));
        return lastKey;
    }

    void deregister(long key) {
        regions.remove(key);
    }

    /** Returns the bytes that a transfer names, or null if it is denied through the host's own fault. */
    MemorySegment find(Direction direction, long key, long address, long bytes) {
        Registration region = regions.get(key);
        if (region == null) {
            throw new Violation("a " + direction + " on rank " + rank + " uses key " + key
                    + ", whose request has had its outcome or never was");
        }
        long offset = address - region.address();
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
        onDenial.run();
        return null;
    }
}
