package dev.bluejay.server.session;

import dev.bluejay.transport.Lane;

/** What a server's hosts speak, and who among them may join. */
public interface WireFormat {
    Session open(Lane lane, SessionHandler handler);
}
