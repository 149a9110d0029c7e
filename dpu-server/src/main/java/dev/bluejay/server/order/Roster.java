package dev.bluejay.server.order;

import dev.bluejay.server.cluster.ControlMessage.Arrival;
import dev.bluejay.server.cluster.ControlMessage.SessionEnded;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which of the run's ranks have come, to which server, and how many of them have gone. */
final class Roster {
    private final Map<Integer, Integer> serverByRank = new HashMap<>();
    private int ranks;
    private int departed;

    /** Admits the rank, or says why not. */
    @Nullable
    String tryAdmit(Arrival arrival) {
        if (!serverByRank.isEmpty() && arrival.ranks() != ranks) {
            return "this run has " + ranks + " ranks, not " + arrival.ranks();
        }
        Integer server = serverByRank.putIfAbsent(arrival.rank(), arrival.server());
        if (server != null) {
            return "rank " + arrival.rank() + " is taken, on server " + server
                    + "; servers serve one run of one program";
        }
        ranks = arrival.ranks();
        return null;
    }

    /** Declines the end of a session that was never admitted. */
    boolean tryDismiss(SessionEnded ended) {
        boolean admitted = serverByRank.getOrDefault(ended.departure().rank(), -1) == ended.server();
        if (admitted) {
            departed++;
        }
        return admitted;
    }

    /** Whether ranks have come, and all of those have gone. */
    boolean allHaveGone() {
        return departed > 0 && departed == serverByRank.size();
    }

    int neverCame() {
        return ranks - serverByRank.size();
    }
}
