package dev.bluejay.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.server.cluster.ControlMessage.Admission;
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
    private final Map<Integer, BluejaySession> byRank = new HashMap<>();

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

    @Override
    public void onAdmission(Admission admission) {
        BluejaySession session = requireNonNull(byRank.get(admission.rank()));
        String refusal = admission.refusal();
        if (refusal != null) {
            byRank.remove(admission.rank());
        }
        if (!session.isClaiming()) {
            return;
        }
        if (refusal == null) {
            session.onAdmitted();
        } else {
            session.deny(refusal);
        }
    }

    int server() {
        return server;
    }

    List<String> furtherLanes() {
        return furtherLanes;
    }

    void claim(Hello hello, BluejaySession session) throws ProtocolException {
        checkSecret(hello.secret());
        if (byRank.size() == Limits.SESSIONS) {
            throw new ProtocolException("a server takes at most " + Limits.SESSIONS + " ranks; start more servers");
        }
        if (byRank.putIfAbsent(hello.rank(), session) != null) {
            throw new ProtocolException("rank " + hello.rank() + " is taken; servers serve one run of one program");
        }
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
