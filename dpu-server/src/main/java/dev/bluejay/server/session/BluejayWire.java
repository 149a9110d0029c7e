package dev.bluejay.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Bluejay's own protocol. It admits each rank of one run once, if it knows the run's secret. */
public final class BluejayWire implements WireFormat {
    private final int server;
    private final byte[] secret;
    private final List<String> furtherLanes;
    private final Map<Integer, Session> byRank = new HashMap<>();
    private int ranks;

    /** A session's lanes take turns at the addresses, of which hosts are given the first. */
    public BluejayWire(int server, String secret, List<Address> addresses, int lanes) {
        this.server = server;
        this.secret = secret.getBytes(UTF_8);
        furtherLanes = IntStream.range(1, lanes)
                .mapToObj(lane -> addresses.get(lane % addresses.size()).endpoint())
                .toList();
    }

    @Override
    public Session open(Lane lane, SessionHandler handler) {
        return new BluejaySession(lane, handler, this);
    }

    int server() {
        return server;
    }

    List<String> furtherLanes() {
        return furtherLanes;
    }

    void claim(Hello hello, Session session) throws ProtocolException {
        checkSecret(hello.secret());
        if (!byRank.isEmpty() && hello.ranks() != ranks) {
            throw new ProtocolException("this run has " + ranks + " ranks, not " + hello.ranks());
        }
        if (byRank.putIfAbsent(hello.rank(), session) != null) {
            throw new ProtocolException("rank " + hello.rank() + " is taken; servers serve one run of one program");
        }
        ranks = hello.ranks();
    }

    Session sessionFor(Join join) throws ProtocolException {
        checkSecret(join.secret());
        Session session = byRank.get(join.rank());
        if (session == null || !session.awaitsLanes()) {
            throw new ProtocolException("rank " + join.rank() + " has no session here that lacks a lane");
        }
        return session;
    }

    private void checkSecret(String offered) throws ProtocolException {
        if (!MessageDigest.isEqual(offered.getBytes(UTF_8), secret)) {
            throw new ProtocolException("the host's BLUEJAY_SECRET is not that of this run's servers");
        }
    }
}
