package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Scenario.Mishap;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What has happened in a run. */
final class Trace {
    enum Event {
        ENGINE_WORKED,
        HOST_ACTED,
        REGISTERED,
        PINNING_REFUSED,
        ACCEPTED,
        /** A host adds a lane on its first rail. */
        LANE_JOINED,
        /** A host adds a lane on another rail. */
        RAIL_JOINED,
        /** A host's message goes in several fragments. */
        FRAGMENTED,
        MESSAGE_MOVED,
        BYTES_MOVED,
        TRANSFERS_COMPLETED,
        /** A write has completed at the server before the host can see it. */
        COMPLETED_UNSEEN,
        LANE_ENDED,
        ACCESS_DENIED,
        DATA_LANE_OPENED,
        READ_OVER_DATA_LANE,
        /** A host hears that a request takes the staged route after all. */
        REROUTED,
        SUCCEEDED_DIRECT,
        BROADCAST_DIRECT,
        ALLGATHER_DIRECT,
        /** A server reads part of a broadcast from a host other than the root. */
        RELAY_READ,
        /** A host posts a kept request again. */
        REPEATED,
        /** A host's session is ended for a data lane that has broken. */
        UNREADABLE_RANK_LOST,
        SMALL_POSTED,
        LARGE_POSTED,
        EQUAL_POSTED,
        UNEQUAL_POSTED,
        /** A collective carries a share from a server to itself. */
        OWN_SHARE_POSTED,
        COLLECTIVE_ENDED,
        /** One server has come to have reads, a collective and writes under way at once. */
        STAGES_OVERLAPPED,
        ARRIVED_UNPOLLED,
        SUCCEEDED,
        SUCCEEDED_RECOVERABLE,
        BALLOT_COMPLETE,
        BALLOT_CLOSED,
        REJECTED,
        PEER_LOST,
        /** A host hears of the loss of a server. */
        SERVER_LOST,
        MISHAP,
        STOPPED
    }

    /** A mishap, and a stage that its victim was in. */
    record Strike(Mishap.Kind kind, Stage stage) {
        static final List<Strike> ALL = Arrays.stream(Mishap.Kind.values())
                .flatMap(kind -> Arrays.stream(Stage.values()).map(stage -> new Strike(kind, stage)))
                .filter(Strike::isPossible)
                .toList();

        /** A host that is still joining sends nothing else. */
        private boolean isPossible() {
            return stage != Stage.JOINING
                    || !List.of(Mishap.Kind.EARLY_GOODBYE, Mishap.Kind.BABBLE, Mishap.Kind.BREAK_DATA_LANE)
                            .contains(kind);
        }
    }

    private final Set<Strike> strikes = new HashSet<>();
    private final long[] counts = new long[Event.values().length];
    private long total;
    private long fingerprint;
    private long naps;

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

    void addStrike(Mishap.Kind kind, Stage stage) {
        strikes.add(new Strike(kind, stage));
        add(Event.MISHAP);
    }

    Set<Strike> strikes() {
        return strikes;
    }

    /** A nap is no event, or a cluster would never stand still. */
    void addNap() {
        naps++;
    }

    long naps() {
        return naps;
    }

    long total() {
        return total;
    }

    /** A hash of all events, in their order. */
    long fingerprint() {
        return fingerprint;
    }
}
