package dev.bluejay.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostDecoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.server.cluster.ControlMessage.Admission;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
    public Session open(Lane lane, Sessions owner) {
        return new BluejaySession(lane, owner);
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
            session.admit(1 + furtherLanes.size());
            welcome(session.lanes.getFirst(), furtherLanes);
        } else {
            session.deny(refusal);
        }
    }

    private void onHello(Hello hello, BluejaySession session) throws ProtocolException {
        checkSecret(hello.secret());
        if (byRank.size() == Limits.SESSIONS) {
            throw new ProtocolException("a server takes at most " + Limits.SESSIONS + " ranks; start more servers");
        }
        if (byRank.putIfAbsent(hello.rank(), session) != null) {
            throw new ProtocolException("rank " + hello.rank() + " is taken; servers serve one run of one program");
        }
        session.claim(hello.rank(), hello.ranks());
    }

    private void onJoin(Join join, BluejaySession newcomer) throws ProtocolException {
        checkSecret(join.secret());
        Session session = byRank.get(join.rank());
        if (session == null || !session.awaitsLanes()) {
            throw new ProtocolException("rank " + join.rank() + " has no session here that lacks a lane");
        }
        welcome(session.absorb(newcomer, join.rail()), List.of());
    }

    private void welcome(SessionLane lane, List<String> lanesToAdd) {
        lane.postMessage(new ServerMessage.Welcome(Limits.VERSION, server, lanesToAdd).encode());
    }

    private void checkSecret(String offered) throws ProtocolException {
        if (!MessageDigest.isEqual(offered.getBytes(UTF_8), secret)) {
            throw new ProtocolException("the host's BLUEJAY_SECRET is not that of this run's servers");
        }
    }

    private final class BluejaySession extends Session {
        private final HostDecoder decoder = new HostDecoder();

        BluejaySession(Lane lane, Sessions owner) {
            super(lane, owner, /* closesAtGoodbye= */ true);
        }

        @Override
        @Nullable
        HostMessage decode(byte[] bytes) throws ProtocolException {
            HostMessage message = decoder.decode(bytes);
            if (isOpen()) {
                return message;
            }
            switch (message) {
                case Hello hello -> onHello(hello, this);
                case Join join -> onJoin(join, this);
                case null, default -> throw new ProtocolException("a session must begin with a greeting");
            }
            return null;
        }

        @Override
        void sendFailure(int cookie, Fault fault) {
            postMessage(new ServerMessage.Failure(cookie, fault).encode());
        }

        @Override
        void sendRefusal(String cause) {
            postMessage(new ServerMessage.Refusal(cause).encode());
        }
    }
}
