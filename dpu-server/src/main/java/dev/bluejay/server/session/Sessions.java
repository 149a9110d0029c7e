package dev.bluejay.server.session;

import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.server.event.EngineObserver;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server's sessions. */
public final class Sessions {
    final SessionHandler handler;
    final EngineObserver observer;

    private final WireFormat wire;
    private final List<Session> sessions = new ArrayList<>();
    private @Nullable String stopCause;

    public Sessions(WireFormat wire, SessionHandler handler, EngineObserver observer) {
        this.observer = observer;
        this.wire = wire;
        this.handler = handler;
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

    /** Posts what has been waiting for room, enforces deadlines, and forgets the sessions that have closed. */
    public int poll(long nowNs) {
        int work = 0;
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
    }

    /** The ranks whose sessions are open. */
    public List<Integer> ranks() {
        return sessions.stream().filter(Session::isOpen).map(Session::rank).toList();
    }

    public boolean haveStopped() {
        return stopCause != null && sessions.isEmpty();
    }
}
