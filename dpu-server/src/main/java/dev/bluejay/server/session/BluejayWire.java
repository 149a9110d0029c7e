package dev.bluejay.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.transport.Lane;
import java.security.MessageDigest;
import java.util.BitSet;

/** Bluejay's own protocol. It admits each rank of one run once, if it knows the run's secret. */
public final class BluejayWire implements WireFormat {
    private final int server;
    private final byte[] secret;
    private final BitSet taken = new BitSet();
    private int ranks;

    public BluejayWire(int server, String secret) {
        this.server = server;
        this.secret = secret.getBytes(UTF_8);
    }

    @Override
    public Session open(Lane lane, SessionHandler handler) {
        return new BluejaySession(lane, handler, this);
    }

    int server() {
        return server;
    }

    void claim(Hello hello) throws ProtocolException {
        if (!MessageDigest.isEqual(hello.secret().getBytes(UTF_8), secret)) {
            throw new ProtocolException("the host's BLUEJAY_SECRET is not that of this run's servers");
        }
        if (!taken.isEmpty() && hello.ranks() != ranks) {
            throw new ProtocolException("this run has " + ranks + " ranks, not " + hello.ranks());
        }
        if (taken.get(hello.rank())) {
            throw new ProtocolException("rank " + hello.rank() + " is taken; servers serve one run of one program");
        }
        taken.set(hello.rank());
        ranks = hello.ranks();
    }
}
