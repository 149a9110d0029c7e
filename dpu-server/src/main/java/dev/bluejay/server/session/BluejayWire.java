package dev.bluejay.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostDecoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.FindServer;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.protocol.ServerMessage.ServerAddress;
import dev.bluejay.protocol.ServerMessage.Welcome;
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
    private List<List<String>> endpointsByServer = List.of();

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
    public void onServersKnown(List<List<String>> endpoints) {
        endpointsByServer = endpoints;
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
            session.lanes
                    .getFirst()
                    .postMessage(new Welcome(Limits.VERSION, server, furtherLanes, true, true, true).encode());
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
        session.absorb(newcomer, join.rail()).postMessage(Welcome.plain(server).encode());
    }

    private void onOpenDataLane(OpenDataLane open, BluejaySession newcomer) throws ProtocolException {
        checkSecret(open.secret());
        if (open.server() != server) {
            throw new ProtocolException("this is server " + server + ", not " + Integer.toUnsignedString(open.server())
                    + "; give each server an address that all hosts reach, with --interface or in the dpufile");
        }
        newcomer.dataLanes.admit(newcomer, open);
    }

    /** Ranks take turns at a server's addresses, so that all its ports carry data. */
    private void onFindServer(FindServer find, BluejaySession session) throws ProtocolException {
        if (find.server() < 0 || find.server() >= endpointsByServer.size()) {
            throw new ProtocolException("there is no server " + Integer.toUnsignedString(find.server()));
        }
        List<String> endpoints = endpointsByServer.get(find.server());
        String endpoint = endpoints.get(session.rank() % endpoints.size());
        session.lanes.getFirst().postMessage(new ServerAddress(endpoint).encode());
    }

    private void checkSecret(String offered) throws ProtocolException {
        if (!MessageDigest.isEqual(offered.getBytes(UTF_8), secret)) {
            throw new ProtocolException("the host's BLUEJAY_SECRET is not that of this run's servers");
        }
    }

    private final class BluejaySession extends Session {
        private final HostDecoder decoder = new HostDecoder();
        private final DataLanes dataLanes;

        BluejaySession(Lane lane, Sessions owner) {
            super(lane, owner, /* closesAtGoodbye= */ true);
            dataLanes = owner.dataLanes;
        }

        @Override
        @Nullable
        HostMessage decode(byte[] bytes) throws ProtocolException {
            HostMessage message = decoder.decode(bytes);
            boolean readOnly = lanes.getFirst().isReadOnly();
            switch (message) {
                case FindServer find when isOpen() -> onFindServer(find, this);
                case Hello hello when !isOpen() && !readOnly -> onHello(hello, this);
                case Join join when !isOpen() && !readOnly -> onJoin(join, this);
                case OpenDataLane open when readOnly -> onOpenDataLane(open, this);
                case null, default -> {
                    if (isOpen()) {
                        return message;
                    }
                    throw new ProtocolException(
                            readOnly
                                    ? "a read-only lane must begin with the greeting of a data lane"
                                    : "a session must begin with a greeting");
                }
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
