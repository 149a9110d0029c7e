package dev.bluejay.server.session;

import dev.bluejay.transport.Lane;

/** The format of the C prototype dpu_mpi. It has no greeting, so whoever connects first is this server's one rank. */
public final class ClassicWire implements WireFormat {
    private final int server;
    private final int servers;
    private boolean taken;

    public ClassicWire(int server, int servers) {
        this.server = server;
        this.servers = servers;
    }

    @Override
    public Session open(Lane lane, SessionHandler handler) {
        ClassicSession session = new ClassicSession(lane, handler, servers);
        if (taken) {
            session.refuse("server " + server + " already has its classic client");
        } else {
            taken = true;
            session.join(server);
        }
        return session;
    }
}
