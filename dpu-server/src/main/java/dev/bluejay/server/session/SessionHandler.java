package dev.bluejay.server.session;

import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.server.cluster.ControlMessage.Departure;

/** Receives what sessions ask for. A {@link ProtocolException} ends the session that asked. */
public interface SessionHandler {
    /** The session's first event. The answer goes to {@link Sessions#onAdmission}. */
    void onClaim(int rank, int ranks);

    void onOpenGroup(Session session, OpenGroup open) throws ProtocolException;

    void onRequest(Session session, Request request) throws ProtocolException;

    void onRepeat(Session session, Repeat repeat) throws ProtocolException;

    void onBadRequest(Session session, BadRequest request) throws ProtocolException;

    void onCloseGroup(Session session, long group) throws ProtocolException;

    /** The session's last event. */
    void onEnded(Session session, Departure departure);
}
