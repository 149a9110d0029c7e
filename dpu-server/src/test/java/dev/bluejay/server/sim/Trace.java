package dev.bluejay.server.sim;

/** What has happened in a run. */
final class Trace {
    enum Event {
        ENGINE_WORKED,
        HOST_ACTED,
        REGISTERED,
        ACCEPTED,
        MESSAGE_MOVED,
        BYTES_MOVED,
        TRANSFERS_COMPLETED,
        LANE_ENDED,
        ACCESS_DENIED,
        TEAM_CREATED,
        EQUAL_POSTED,
        UNEQUAL_POSTED,
        /** A collective carries a share from a server to itself. */
        OWN_SHARE_POSTED,
        COLLECTIVE_ENDED,
        /** One server has come to have reads, a collective and writes under way at once. */
        STAGES_OVERLAPPED,
        ARRIVED_UNPOLLED,
        SUCCEEDED,
        REJECTED,
        PEER_LOST,
        MISHAP,
        STOPPED
    }

    private final long[] counts = new long[Event.values().length];
    private long total;
    private long fingerprint;

    @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
    void add(Event event) {
        counts[event.ordinal()]++;
        total++;
        fingerprint = 31 * fingerprint + event.ordinal();
    }

    @SuppressWarnings("EnumOrdinal")
    long count(Event event) {
        return counts[event.ordinal()];
    }

    long total() {
        return total;
    }

    /** A hash of all events, in their order. */
    long fingerprint() {
        return fingerprint;
    }
}
