package dev.bluejay.server.session;

import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import java.util.ArrayList;
import java.util.List;

/** A server's sessions. */
public final class Sessions {
    private static final String STOPPING = "the servers are stopping";

    private final WireFormat wire;
    private final SessionHandler handler;
    private final List<Session> sessions = new ArrayList<>();
    private boolean stopping;

    public Sessions(WireFormat wire, SessionHandler handler) {
        this.wire = wire;
        this.handler = handler;
    }

    public LaneListener accept(Lane lane) {
        Session session = wire.open(lane, handler);
        sessions.add(session);
        if (stopping) {
            session.refuse(STOPPING);
        }
        return session.lanes.first();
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
    public void stop() {
        stopping = true;
        sessions.forEach(session -> session.refuse(STOPPING));
    }

    public boolean haveStopped() {
        return stopping && sessions.isEmpty();
    }
}
