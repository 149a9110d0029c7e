package dev.bluejay.server.session;

import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.server.cluster.ControlMessage.Unreadable;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server's sessions and data lanes. Every lane is a session until its greeting says otherwise. */
public final class Sessions {
    public final DataLanes dataLanes;

    final SessionHandler handler;
    final VoteHandler votes;
    final EngineObserver observer;

    private final WireFormat wire;
    private final List<Session> sessions = new ArrayList<>();
    private @Nullable String stopCause;
    private int busyMessages;

    public Sessions(
            WireFormat wire, SessionHandler handler, VoteHandler votes, DataLanes dataLanes, EngineObserver observer) {
        this.dataLanes = dataLanes;
        this.observer = observer;
        this.wire = wire;
        this.handler = handler;
        this.votes = votes;
    }

    public LaneListener accept(Lane lane) {
        Session session = wire.open(lane, this);
        sessions.add(session);
        if (stopCause != null) {
            session.dismiss(stopCause);
        }
        return session.lanes.getFirst();
    }

    /** Takes the coordinator's answer to a session's claim. */
    public void onAdmission(Admission admission) {
        wire.onAdmission(admission);
    }

    /** Another server cannot read from one of these ranks, which is then as lost as if its own lane had failed. */
    public void onUnreadable(Unreadable unreadable) {
        sessions.stream()
                .filter(session -> session.rank() == unreadable.rank())
                .forEach(session -> session.lose(unreadable.cause()));
    }

    /** Posts what has been waiting for room, enforces deadlines, and forgets the sessions that have closed.
     * The count of work includes the messages since the last poll, but for those of ballots. */
    public int poll(long nowNs) {
        int work = dataLanes.poll() + busyMessages;
        busyMessages = 0;
        for (int i = sessions.size() - 1; i >= 0; i--) {
            Session session = sessions.get(i);
            work += session.poll(nowNs);
            if (session.isClosed()) {
                sessions.remove(i);
            }
        }
        return work;
    }

    /** Refuses every session, now and from now on. */
    public void stop(String cause) {
        stopCause = cause;
        sessions.forEach(session -> session.dismiss(cause));
        dataLanes.closeAll(cause);
    }

    /** The ranks whose sessions are open. */
    public List<Integer> ranks() {
        return sessions.stream().filter(Session::isOpen).map(Session::rank).toList();
    }

    public boolean haveStopped() {
        return stopCause != null && sessions.isEmpty();
    }

    void onBusy() {
        busyMessages++;
    }
}
