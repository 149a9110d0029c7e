package dev.bluejay.client;

import dev.bluejay.transport.Access;

/** One call's hold on one buffer. It keeps the memory reachable, and an allocation from being freed. */
final class Lease {
    private final Registrations registrations;
    private boolean released;

    Lease(Registrations registrations) {
        this.registrations = registrations;
        registrations.hold();
    }

    /** A key that gives the server this access to the buffer, and no other. */
    long key(Session session, Access access) {
        return registrations.key(session, access);
    }

    /** Releasing twice is harmless. */
    void release() {
        if (!released) {
            released = true;
            registrations.release();
        }
    }
}
