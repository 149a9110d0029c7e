package dev.bluejay.server.session;

import dev.bluejay.protocol.ClassicDecoder;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.transport.Lane;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session that speaks the classic wire, on which a server can say nothing but immediates. */
final class ClassicSession extends Session {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicSession.class);

    /** The client's wait ignores a negated cookie, and returns an error for one that it does not know. */
    private static final int NO_COOKIE = 0x8000_0000;

    private final int ranks;

    ClassicSession(Lane lane, SessionHandler handler, int ranks) {
        super(lane, handler);
        this.ranks = ranks;
    }

    /** Does what a host of Bluejay's own would ask for: joins the run, and opens the group of one rank per server. */
    void join(int rank) {
        claim(rank, ranks);
        // This client cannot be told to wait, and need not: no other server gives out this rank.
        admit(1);
        List<Member> members = IntStream.range(0, ranks)
                .mapToObj(each -> new Member(each, each))
                .toList();
        try {
            handler.onOpenGroup(this, new OpenGroup(ClassicDecoder.GROUP, members));
        } catch (ProtocolException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    void receive(byte[] bytes) throws ProtocolException {
        switch (ClassicDecoder.decode(bytes, ranks)) {
            case Request request -> handler.onRequest(this, request);
            case BadRequest request -> handler.onBadRequest(this, request);
            // The client waits for its goodbye to be acknowledged, and then disconnects by itself.
            default -> finish();
        }
    }

    @Override
    void sendFailure(int cookie, Fault fault) {
        LOG.warn("request {} of rank {} has failed: {}", Integer.toUnsignedString(cookie), rank(), fault.cause());
        // Cookie 0 is its own negation, which would read as success.
        if (-cookie != cookie) {
            lanes.postImmediate(-cookie);
        }
        lanes.postImmediate(NO_COOKIE);
    }

    @Override
    void sendRefusal(String cause) {
        lanes.postImmediate(NO_COOKIE);
    }
}
