package dev.bluejay.client;

import dev.bluejay.protocol.Keys;
import dev.bluejay.transport.Access;
import java.lang.foreign.MemorySegment;

/** One call's hold on one buffer. It keeps the memory reachable, and an allocation from being freed. */
final class Lease {
    private final Registrations registrations;
    private boolean released;

    Lease(Registrations registrations) {
        this.registrations = registrations;
        registrations.hold();
    }

    /** Keys that give the server this access to part of the memory, and no other. */
    Keys keysOf(MemorySegment part, Session session, Access access) {
        return registrations.keysOf(part, session, access);
    }

    /** Releasing twice is harmless. */
    void release() {
        if (!released) {
            released = true;
            registrations.release();
        }
    }
}
