package dev.bluejay.server.session;

import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.transport.Lane;
import java.util.List;

/** What a server's hosts speak, and who among them may join. */
public interface WireFormat {
    Session open(Lane lane, Sessions owner);

    /** Where each server listens. This comes before the first lane. */
    default void onServersKnown(List<List<String>> endpoints) {}

    /** The coordinator's answer to a session's claim. */
    default void onAdmission(Admission admission) {}
}
