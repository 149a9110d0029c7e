package dev.bluejay.server.session;

import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.ProtocolException;

/** Receives what sessions say in ballots. A {@link ProtocolException} ends the session that spoke. */
public interface VoteHandler {
    /** The result goes to {@link Session#announce}. */
    void onVote(Session session, Vote vote) throws ProtocolException;

    void onCloseBallot(long ballot);

    /** The session's last event. */
    void onEnded(Session session);
}
