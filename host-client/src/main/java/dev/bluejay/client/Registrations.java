package dev.bluejay.client;

import dev.bluejay.protocol.Keys;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Region;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;

/** The regions over one buffer: one for each kind of access, made on first use and closed with the last hold. */
final class Registrations {
    private static final int USES_BEFORE_EXPECTING_REUSE = 4;

    private final MemorySegment memory;
    private final Map<Access, Region> regions = new EnumMap<>(Access.class);
    private int holds;
    private long uses;

    Registrations(MemorySegment memory) {
        this.memory = memory;
    }

    boolean covers(MemorySegment part) {
        return part.address() >= memory.address()
                && part.address() + part.byteSize() <= memory.address() + memory.byteSize();
    }

    /** Keys that give the server this access to part of the memory, and no other. */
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

    /** A hold keeps the memory reachable, and an allocation from being freed. */
    Registrations hold() {
        holds++;
        return this;
    }

    void release() {
        if (--holds == 0) {
            regions.values().forEach(Region::close);
            regions.clear();
        } else {
            onUsed();
        }
    }

    /** A call on the memory has ended, and the regions live on. */
    void onUsed() {
        if (++uses == USES_BEFORE_EXPECTING_REUSE) {
            regions.values().forEach(Region::expectReuse);
        }
    }
}
