package dev.bluejay.server.session;

import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage.Welcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The read-only lanes from ranks of other servers. Each lasts until its rank departs. One that fails is a loss only once
 * a job needs it, since all fail when their rank exits.
 */
public final class DataLanes {
    private static final Logger LOG = LoggerFactory.getLogger(DataLanes.class);

    private final Map<Integer, DataLane> byRank = new HashMap<>();

    /** Those on which something may wait for room. No other costs a poll anything. */
    private final List<DataLane> used = new ArrayList<>();

    /** Returns null unless the rank has a lane that is open. */
    public @Nullable Connection find(int rank) {
        DataLane lane = byRank.get(rank);
        return lane != null && lane.isOpen() ? lane : null;
    }

    /** Says why {@link #find} has found none. */
    public String describeLoss(int rank) {
        DataLane lane = byRank.get(rank);
        return lane == null || lane.loss == null ? "it was never opened" : lane.loss;
    }

    public int count() {
        return (int) byRank.values().stream().filter(DataLane::isOpen).count();
    }

    /** Ends the reads that are still open, which a cut link would keep waiting. */
    public void onDeparture(int rank) {
        DataLane lane = byRank.remove(rank);
        if (lane != null) {
            lane.onLost("its rank has gone");
        }
    }

    /** Makes a data lane of a connection that has shown the secret, and welcomes it. */
    void admit(Session newcomer, OpenDataLane greeting) throws ProtocolException {
        if (byRank.containsKey(greeting.rank())) {
            throw new ProtocolException("rank " + greeting.rank() + " has opened a data lane here before");
        }
        if (byRank.size() == Limits.DATA_LANES) {
            throw new ProtocolException("a server takes at most " + Limits.DATA_LANES + " data lanes");
        }
        LOG.debug("rank {} has opened a data lane", greeting.rank());
        DataLane lane = new DataLane();
        byRank.put(greeting.rank(), lane);
        lane.takeLaneOf(newcomer, greeting.rail());
        lane.nextLane().postMessage(Welcome.plain(greeting.server()).encode());
    }

    int poll() {
        int work = 0;
        for (int i = used.size() - 1; i >= 0; i--) {
            SessionLane lane = used.get(i).lanes.getFirst();
            work += lane.flush();
            if (lane.isFlushed()) {
                used.remove(i).isUsed = false;
            }
        }
        return work;
    }

    void closeAll(String cause) {
        byRank.values().forEach(lane -> lane.onLost(cause));
    }

    private final class DataLane extends Connection {
        private @Nullable String loss;
        private boolean isUsed;

        @Override
        boolean isOpen() {
            return loss == null;
        }

        @Override
        SessionLane nextLane() {
            if (!isUsed) {
                isUsed = true;
                used.add(this);
            }
            return lanes.getFirst();
        }

        @Override
        void onMessage(SessionLane lane, byte[] message) {
            refuse("a host may say nothing on a data lane after its greeting");
        }

        @Override
        void refuse(String cause) {
            onLost(cause);
        }

        @Override
        void onLost(String cause) {
            if (loss == null) {
                loss = cause;
                lanes.getFirst().close();
            }
        }
    }
}
