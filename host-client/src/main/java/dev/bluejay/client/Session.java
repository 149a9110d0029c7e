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
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** This rank's connection to its server. The caller holds the client's lock. */
final class Session implements LaneListener {
    /** Short, since the host's MPI and other threads wait meanwhile. */
    private static final long NAP_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final Duration GOODBYE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration NO_TIMEOUT = Duration.ofDays(100 * 365);

    /** What this leaves of a server's limit is for the one request of each further group. */
    private static final int WINDOW_REQUESTS = Limits.REQUESTS - 1024;

    /** Hears what becomes of a request. */
    interface Listener {
        /** Gives the cause if it has failed. */
        void end(@Nullable String cause);

        default void onRerouted(String cause) {}
    }

    private static final class Posted {
        final Listener listener;
        final long group;
        int notices;

        Posted(long group, Listener listener) {
            this.group = group;
            this.listener = listener;
        }
    }

    private final Transport transport;
    private final Address address;
    private final List<Lane> lanes = new ArrayList<>();
    private final Map<Integer, Posted> postedByCookie = new HashMap<>();
    private final Backlog backlog = new Backlog(WINDOW_REQUESTS);
    private final HostMessage.Hello hello;
    private final Duration connectTimeout;
    private final Map<Integer, DataLane> dataLaneByServer = new HashMap<>();
    private boolean awaitsEndpoint;

    /** Of the server that was last asked for. */
    private String endpoint = "";

    private int nextCookie;
    private final List<ServerMessage.Welcome> welcomes = new ArrayList<>();
    private @Nullable String loss;

    /** Of the greeting or the goodbye. In between, a server may take as long as it likes. */
    private long deadlineNs;

    private Session(Transport transport, Address address, HostMessage.Hello hello, Duration connectTimeout) {
        this.hello = hello;
        this.connectTimeout = connectTimeout;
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
            Session session = new Session(transport, address, hello, connectTimeout);
            session.greet();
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

    boolean hasDirectRoute() {
        return welcomes.getFirst().hasDirectRoute();
    }

    /** Whether the server can broadcast, allgather and repeat a request. */
    boolean hasCollectives() {
        return welcomes.getFirst().hasCollectives();
    }

    /** Whether the server is on another machine, as a DPU is. */
    boolean crossesNetwork() {
        return lanes.getFirst().crossesNetwork();
    }

    /**
     * Opens a data lane to each of a group's servers that lacks one and is not our own. Returns null, or what keeps one
     * from being open. That waits for servers, but for no rank.
     */
    @Nullable
    String openDataLanes(List<Integer> servers) {
        // Each node begins with the next one, so that no server is asked by all at once.
        int own = servers.indexOf(server());
        for (int step = 1; step < servers.size() && loss == null; step++) {
            int other = servers.get((own + step) % servers.size());
            DataLane known = dataLaneByServer.get(other);
            String obstacle = (known != null ? known : openDataLane(other)).obstacle();
            if (obstacle != null) {
                return obstacle;
            }
        }
        return loss;
    }

    Region register(MemorySegment memory, Access access) {
        return transport.register(memory, access);
    }

    /** Sends a request under a new cookie, or leaves that to a later poll if too many are outstanding. */
    void post(long group, Listener listener, IntFunction<HostMessage> requestWithCookie) {
        Posted call = new Posted(group, listener);
        do {
            nextCookie++;
        } while (postedByCookie.putIfAbsent(nextCookie, call) != null);
        HostMessage request = requestWithCookie.apply(nextCookie);
        if (backlog.tryAdmit(group, request)) {
            send(request);
        }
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
        for (HostMessage held; (held = backlog.admitNext()) != null; ) {
            send(held);
        }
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
                case ServerMessage.BallotResult _ ->
                    throw new ProtocolException("a ballot's result came without a vote");
                case ServerMessage.Rerouted rerouted -> onRerouted(rerouted);
                case ServerMessage.ServerAddress found -> onServerAddress(found);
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

    private void greet() {
        addLane(address.endpoint(), _ -> hello);
        for (String further : welcomes.getFirst().furtherLanes()) {
            addLane(further, lane -> new HostMessage.Join(hello.secret(), hello.rank(), lane.rail()));
        }
        startTimeout(NO_TIMEOUT);
    }

    private void addLane(String to, Function<Lane, HostMessage> greeting) {
        Lane lane = transport.connect(to, connectTimeout, this);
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

    private DataLane openDataLane(int server) {
        DataLane dataLane = new DataLane(hello.rank(), server);
        dataLaneByServer.put(server, dataLane);
        awaitsEndpoint = true;
        send(new HostMessage.FindServer(server));
        while (loss == null && awaitsEndpoint) {
            awaitServer();
        }
        if (loss == null) {
            dataLane.open(transport, endpoint, connectTimeout, hello.secret());
        }
        for (long startNs = System.nanoTime(); loss == null && dataLane.awaitsWelcome(); ) {
            if (System.nanoTime() - startNs < connectTimeout.toNanos()) {
                awaitServer();
            } else {
                dataLane.onLost("it did not answer in time");
            }
        }
        return dataLane;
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

    private void onServerAddress(ServerMessage.ServerAddress found) {
        if (!awaitsEndpoint) {
            lose("broke the protocol: it sent a message that makes no sense here");
        }
        awaitsEndpoint = false;
        endpoint = found.endpoint();
    }

    private void onRerouted(ServerMessage.Rerouted rerouted) {
        Posted call = find(rerouted.cookie());
        if (call != null) {
            call.listener.onRerouted(rerouted.cause());
        }
    }

    /** Every lane brings the outcome behind its own data, so only the last copy ends the call. */
    private void onNotice(int cookie, @Nullable String cause) {
        Posted call = find(cookie);
        if (call != null && ++call.notices == lanes.size()) {
            postedByCookie.remove(cookie);
            backlog.onEnded(call.group);
            call.listener.end(cause);
        }
    }

    /** Ends the session if there is none. */
    private @Nullable Posted find(int cookie) {
        Posted call = postedByCookie.get(cookie);
        if (call == null) {
            lose("broke the protocol: it ended a request that this rank has not posted");
        }
        return call;
    }

    /** The lanes go first: until they have, servers may still use the calls' buffers. */
    private void lose(String whatHappened) {
        lanes.forEach(Lane::close);
        dataLaneByServer.values().forEach(dataLane -> dataLane.onLost("the session has ended"));
        loss = "the server at " + address + " " + whatHappened;
        failAll();
    }

    private void failAll() {
        List<Posted> calls = List.copyOf(postedByCookie.values());
        postedByCookie.clear();
        backlog.clear();
        calls.forEach(call -> call.listener.end(loss));
    }
}
