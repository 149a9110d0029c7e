package dev.bluejay.server.session;

import java.util.ArrayList;
import java.util.List;

/** Lanes on which this server reaches one rank's memory: a session's, or a data lane. */
public abstract class Connection {
    final List<SessionLane> lanes = new ArrayList<>();

    private int hostRails = 1;
    private int turn;

    /** How many of the host's devices the lanes use, and so how many keys each piece of a buffer must have. */
    public final int hostRails() {
        return hostRails;
    }

    abstract boolean isOpen();

    /** A lane calls these three from within the engine's poll of the transport. */
    abstract void onMessage(SessionLane lane, byte[] message);

    abstract void onLost(String cause);

    /** Ends the connection for a fault of the host's. */
    abstract void refuse(String cause);

    /** Takes over the lane of a session that has only just connected, and ends that one. */
    final SessionLane takeLaneOf(Session newcomer, int hostRail) {
        SessionLane lane = newcomer.giveUpLane();
        lane.moveTo(this, hostRail);
        lanes.add(lane);
        hostRails = Math.max(hostRails, hostRail + 1);
        return lane;
    }

    /** The lane whose turn it is to carry a stripe. */
    SessionLane nextLane() {
        turn = (turn + 1) % lanes.size();
        return lanes.get(turn);
    }
}
