package dev.bluejay.client;

import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** This rank's connection to its server. The caller holds the client's lock. */
final class Session implements LaneListener {
    /** Short, since the host's MPI and other threads wait meanwhile. */
    private static final long NAP_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final Duration GOODBYE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration NO_TIMEOUT = Duration.ofDays(100 * 365);

    private static final class Posted {
        final Consumer<@Nullable String> onEnd;
        int notices;

        Posted(Consumer<@Nullable String> onEnd) {
            this.onEnd = onEnd;
        }
    }

    private final Transport transport;
    private final Address address;
    private final List<Lane> lanes = new ArrayList<>();
    private final Map<Integer, Posted> postedByCookie = new HashMap<>();
    private int nextCookie;
    private final List<ServerMessage.Welcome> welcomes = new ArrayList<>();
    private @Nullable String loss;

    /** Of the greeting or the goodbye. In between, a server may take as long as it likes. */
    private long deadlineNs;

    private Session(Transport transport, Address address) {
        this.transport = transport;
        this.address = address;
    }

    static Session open(Settings settings, int rank, int ranks) {
        Duration connectTimeout = settings.connectTimeout();
        Duration peerTimeout = settings.peerTimeout();
        Address address = settings.serverOf(rank, ranks);
        HostMessage.Hello hello = new HostMessage.Hello(Limits.VERSION, settings.secret(), rank, ranks);
        Transport transport = NativeTransport.open(address.provider(), peerTimeout);
        try {
            Session session = new Session(transport, address);
            session.greet(hello, connectTimeout);
            return session;
        } catch (RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    /** The server's number. */
    int server() {
        return welcomes.getFirst().server();
    }

    Region register(MemorySegment memory, Access access) {
        return transport.register(memory, access);
    }

    /** Returns the cookie whose answer will call {@code onEnd}, with the cause of the failure if there is one. */
    int expect(Consumer<@Nullable String> onEnd) {
        Posted call = new Posted(onEnd);
        do {
            nextCookie++;
        } while (postedByCookie.putIfAbsent(nextCookie, call) != null);
        return nextCookie;
    }

    /** May wait for the server to make room, but never for another rank. */
    void send(HostMessage message) {
        send(lanes.getFirst(), message);
        if (loss != null) {
            failAll();
        }
    }

    void poll() {
        transport.poll();
    }

    void nap() {
        transport.await(NAP_NS);
    }

    /** Lets the server close the lanes, since closing them here could drop the goodbye. */
    void leave() {
        startTimeout(GOODBYE_TIMEOUT);
        send(new HostMessage.Goodbye());
        while (loss == null) {
            awaitServer();
        }
    }

    @Override
    public void onImmediate(int cookie) {
        onNotice(cookie, null);
    }

    @Override
    public void onMessage(byte[] message) {
        try {
            switch (ServerMessage.decode(message)) {
                case ServerMessage.Welcome welcome -> onWelcome(welcome);
                case ServerMessage.Failure failure ->
                    onNotice(failure.cookie(), failure.fault().cause());
                case ServerMessage.Refusal refusal -> lose("refused this rank: " + refusal.cause());
            }
        } catch (ProtocolException e) {
            lose("broke the protocol: " + e.getMessage());
        }
    }

    @Override
    public void onCompleted() {
        throw new IllegalStateException("a host posts no transfers");
    }

    @Override
    public void onLost(String cause) {
        lose("was lost: " + cause);
    }

    private void greet(HostMessage.Hello hello, Duration connectTimeout) {
        addLane(address.endpoint(), _ -> hello, connectTimeout);
        for (String endpoint : welcomes.getFirst().furtherLanes()) {
            addLane(endpoint, lane -> new HostMessage.Join(hello.secret(), hello.rank(), lane.rail()), connectTimeout);
        }
        startTimeout(NO_TIMEOUT);
    }

    private void addLane(String endpoint, Function<Lane, HostMessage> greeting, Duration connectTimeout) {
        Lane lane = transport.connect(endpoint, connectTimeout, this);
        lanes.add(lane);
        startTimeout(connectTimeout);
        send(lane, greeting.apply(lane));
        while (loss == null && welcomes.size() < lanes.size()) {
            awaitServer();
        }
        if (welcomes.size() < lanes.size()) {
            throw new BluejayException(String.valueOf(loss));
        }
    }

    private void send(Lane lane, HostMessage message) {
        for (byte[] bytes : HostEncoder.encode(message)) {
            while (loss == null && !lane.trySend(bytes)) {
                awaitServer();
            }
        }
    }

    private void startTimeout(Duration timeout) {
        deadlineNs = System.nanoTime() + timeout.toNanos();
    }

    private void awaitServer() {
        if (transport.poll() > 0) {
            return;
        }
        if (System.nanoTime() - deadlineNs < 0) {
            nap();
        } else {
            lose("did not answer in time: see that it is running, or raise BLUEJAY_CONNECT_TIMEOUT");
        }
    }

    private void onWelcome(ServerMessage.Welcome welcome) {
        if (welcomes.size() == lanes.size() || welcome.server() < 0) {
            lose("broke the protocol: it sent a message that makes no sense here");
        } else if (welcome.version() != Limits.VERSION) {
            lose("speaks another version of the protocol: use the same release of Bluejay on hosts and servers");
        } else {
            welcomes.add(welcome);
        }
    }

    /** Every lane brings the outcome behind its own data, so only the last copy ends the call. */
    private void onNotice(int cookie, @Nullable String cause) {
        Posted call = postedByCookie.get(cookie);
        if (call == null) {
            lose("broke the protocol: it ended a request that this rank has not posted");
        } else if (++call.notices == lanes.size()) {
            postedByCookie.remove(cookie);
            call.onEnd.accept(cause);
        }
    }

    /** The lanes go first: until they have, the server may still write to the calls' buffers. */
    private void lose(String whatHappened) {
        lanes.forEach(Lane::close);
        loss = "the server at " + address + " " + whatHappened;
        failAll();
    }

    private void failAll() {
        List<Posted> calls = List.copyOf(postedByCookie.values());
        postedByCookie.clear();
        calls.forEach(call -> call.onEnd.accept(loss));
    }
}
