package dev.bluejay.server.session;

import java.util.ArrayList;
import java.util.List;

/**
 * The lanes of a session. Nothing orders one lane's data against another's, so every notice goes out on all of them,
 * behind each one's own data. The host ends a request at the last copy of its outcome, and the session at the first of
 * a refusal.
 */
final class Lanes {
    private final List<SessionLane> lanes = new ArrayList<>();
    private int hostRails;
    private int turn;

    void add(SessionLane lane) {
        lanes.add(lane);
        hostRails = Math.max(hostRails, lane.hostRail() + 1);
    }

    /** Gives up the only lane, to another session. */
    SessionLane surrender() {
        return lanes.removeFirst();
    }

    SessionLane first() {
        return lanes.getFirst();
    }

    /** The lane whose turn it is to carry a stripe. */
    SessionLane next() {
        turn = (turn + 1) % lanes.size();
        return lanes.get(turn);
    }

    int count() {
        return lanes.size();
    }

    int hostRails() {
        return hostRails;
    }

    void postImmediate(int value) {
        for (int i = 0; i < lanes.size(); i++) {
            lanes.get(i).postImmediate(value);
        }
    }

    void postMessage(byte[] bytes) {
        lanes.forEach(lane -> lane.postMessage(bytes));
    }

    /** How many notices wait on the lane that has most. */
    int unsentNotices() {
        int most = 0;
        for (int i = 0; i < lanes.size(); i++) {
            most = Math.max(most, lanes.get(i).unsentNotices());
        }
        return most;
    }

    int flush() {
        int work = 0;
        for (int i = 0; i < lanes.size(); i++) {
            work += lanes.get(i).flush();
        }
        return work;
    }

    void close() {
        lanes.forEach(SessionLane::close);
    }
}
