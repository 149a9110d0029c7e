package dev.bluejay.server.session;

import dev.bluejay.protocol.ClassicDecoder;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.transport.Lane;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The format of the C prototype dpu_mpi. It has no greeting, so whoever connects first is this server's one rank. A
 * server can say nothing on it but immediates.
 */
public final class ClassicWire implements WireFormat {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicWire.class);

    /** The client's wait ignores a negated cookie, and returns an error for one that it does not know. */
    private static final int NO_COOKIE = 0x8000_0000;

    private final int server;
    private final int servers;
    private boolean taken;

    public ClassicWire(int server, int servers) {
        this.server = server;
        this.servers = servers;
    }

    @Override
    public Session open(Lane lane, Sessions owner) {
        Session session = new ClassicSession(lane, owner);
        if (taken || lane.isReadOnly()) {
            session.refuse("server " + server + " already has its classic client");
        } else {
            taken = true;
            join(session);
        }
        return session;
    }

    /** Does what a host of Bluejay's own would ask for: joins the run, and opens the group of one rank per server. */
    private void join(Session session) {
        session.claim(server, servers);
        // This client cannot be told to wait, and need not: no other server gives out this rank.
        session.admit(1);
        List<Member> members = IntStream.range(0, servers)
                .mapToObj(each -> new Member(each, each))
                .toList();
        try {
            session.dispatch(new OpenGroup(ClassicDecoder.GROUP, members));
        } catch (ProtocolException e) {
            throw new IllegalStateException(e);
        }
    }

    private final class ClassicSession extends Session {
        ClassicSession(Lane lane, Sessions owner) {
            // The client waits for its goodbye to be acknowledged, and then disconnects by itself.
            super(lane, owner, /* closesAtGoodbye= */ false);
        }

        @Override
        HostMessage decode(byte[] bytes) throws ProtocolException {
            return ClassicDecoder.decode(bytes, servers);
        }

        @Override
        void sendFailure(int cookie, Fault fault) {
            LOG.warn("request {} of rank {} has failed: {}", Integer.toUnsignedString(cookie), rank(), fault.cause());
            // Cookie 0 is its own negation, which would read as success.
            if (-cookie != cookie) {
                postImmediate(-cookie);
            }
            postImmediate(NO_COOKIE);
        }

        @Override
        void sendRefusal(String cause) {
            postImmediate(NO_COOKIE);
        }
    }
}
