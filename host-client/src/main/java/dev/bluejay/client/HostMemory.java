package dev.bluejay.client;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.TreeMap;

/**
 * The memory that the client has allocated. Only this stays registered between calls: Java cannot see the program free
 * its own, and a registration must never outlive its pages.
 */
final class HostMemory {
    private static final long ALIGNMENT = 4096;

    /** The allocation itself is one of its registrations' holds. */
    private record Allocation(Arena arena, Registrations registrations) {}

    private final Client client;
    private final TreeMap<Long, Allocation> byAddress = new TreeMap<>();

    HostMemory(Client client) {
        this.client = client;
    }

    @SuppressWarnings("MustBeClosedChecker") // The arena is closed in free.
    RegisteredBuffer allocate(long bytes) {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(bytes, ALIGNMENT);
        Registrations registrations = new Registrations(segment).hold();
        client.locked(() -> byAddress.put(segment.address(), new Allocation(arena, registrations)));
        return new RegisteredBuffer(this, segment);
    }

    void free(MemorySegment segment) {
        client.locked(() -> {
            // Once the segment is closed, its address may be another allocation's.
            Allocation allocation = segment.scope().isAlive() ? byAddress.get(segment.address()) : null;
            if (allocation == null) {
                return;
            }
            if (allocation.registrations().holds() > 1) {
                throw new IllegalStateException(
                        "a request still uses this buffer; wait for it first, or close it if it is persistent");
            }
            allocation.registrations().release();
            byAddress.remove(segment.address());
            allocation.arena().close();
        });
    }

    /** Takes one call's hold on a buffer. The caller holds the client's lock. */
    Registrations hold(MemorySegment memory) {
        Map.Entry<Long, Allocation> below = byAddress.floorEntry(memory.address());
        if (below != null
                && memory.byteSize() > 0
                && below.getValue().registrations().covers(memory)) {
            return below.getValue().registrations().hold();
        }
        return new Registrations(memory).hold();
    }
}
