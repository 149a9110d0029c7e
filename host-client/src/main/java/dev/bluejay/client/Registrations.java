package dev.bluejay.client;

import dev.bluejay.protocol.Keys;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Region;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;

/**
 * The regions over one piece of memory: one for each kind of access, made on first use and closed with the last hold.
 */
final class Registrations {
    private static final int USES_THAT_PROMISE_MORE = 4;

    private final MemorySegment memory;
    private final Map<Access, Region> regions = new EnumMap<>(Access.class);
    private int holds;
    private long releases;

    Registrations(MemorySegment memory) {
        this.memory = memory;
    }

    boolean covers(MemorySegment part) {
        return part.address() >= memory.address()
                && part.address() + part.byteSize() <= memory.address() + memory.byteSize();
    }

    Keys keysOf(MemorySegment part, Session session, Access access) {
        if (part.byteSize() == 0) {
            return Keys.NONE;
        }
        Region region = regions.computeIfAbsent(access, _ -> session.register(memory, access));
        return new Keys(region.keysOf(part), region.pieceBytes());
    }

    int holds() {
        return holds;
    }

    void hold() {
        holds++;
    }

    void release() {
        if (--holds == 0) {
            regions.values().forEach(Region::close);
            regions.clear();
        } else if (++releases == USES_THAT_PROMISE_MORE) {
            regions.values().forEach(Region::expectReuse);
        }
    }
}
