package dev.bluejay.server.session;

import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.transport.Lane;

/** What a server's hosts speak, and who among them may join. */
public interface WireFormat {
    Session open(Lane lane, Sessions owner);

    /** The coordinator's answer to a session's claim. */
    default void onAdmission(Admission admission) {}
}
