package dev.bluejay.client;

import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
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
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** This rank's connection to its server. The caller holds the client's lock. */
final class Session implements LaneListener {
    /** Short, since the host's MPI and other threads wait meanwhile. */
    private static final long NAP_NS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final Duration GOODBYE_TIMEOUT = Duration.ofSeconds(5);

    private final Transport transport;
    private final Address address;
    private final List<Lane> lanes = new ArrayList<>();
    private final Map<Integer, PendingCall> pendingByCookie = new HashMap<>();
    private int nextCookie;
    private final List<ServerMessage.Welcome> welcomes = new ArrayList<>();
    private @Nullable String loss;

    private Session(Transport transport, Address address) {
        this.transport = transport;
        this.address = address;
    }

    static Session open(Address address, HostMessage.Hello hello, Duration timeout, Duration peerTimeout) {
        Transport transport = NativeTransport.open(address.provider(), peerTimeout);
        try {
            Session session = new Session(transport, address);
            session.greet(hello, timeout);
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

    /** Returns the cookie whose answer will end the call. */
    int expect(PendingCall call) {
        do {
            nextCookie++;
        } while (pendingByCookie.putIfAbsent(nextCookie, call) != null);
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
        byte[] goodbye = HostEncoder.encode(new HostMessage.Goodbye()).getFirst();
        pollUntil(() -> lanes.getFirst().trySend(goodbye), GOODBYE_TIMEOUT);
        pollUntil(() -> false, GOODBYE_TIMEOUT);
    }

    @Override
    public void onImmediate(int cookie) {
        onNotice(cookie, null);
    }

    @Override
    public void onMessage(byte[] message) {
        try {
            switch (ServerMessage.decode(message)) {
                case ServerMessage.Welcome welcome -> welcomes.add(welcome);
                case ServerMessage.Failure failure ->
                    onNotice(failure.cookie(), failure.fault().cause());
                case ServerMessage.Refusal refusal -> lose("ended the session: " + refusal.cause());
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

    private void greet(HostMessage.Hello hello, Duration timeout) {
        addLane(address.endpoint(), _ -> hello, timeout);
        for (String endpoint : welcomes.getFirst().furtherLanes()) {
            addLane(endpoint, lane -> new HostMessage.Join(hello.secret(), hello.rank(), lane.rail()), timeout);
        }
    }

    private void addLane(String endpoint, Function<Lane, HostMessage> greeting, Duration timeout) {
        Lane lane = transport.connect(endpoint, timeout, this);
        lanes.add(lane);
        send(lane, greeting.apply(lane));
        pollUntil(() -> welcomes.size() == lanes.size(), timeout);
        if (welcomes.size() != lanes.size()) {
            throw new BluejayException(
                    loss != null
                            ? loss
                            : "the server at " + address + " did not answer in " + timeout.toSeconds() + " s");
        }
    }

    private void send(Lane lane, HostMessage message) {
        for (byte[] bytes : HostEncoder.encode(message)) {
            while (loss == null && !lane.trySend(bytes)) {
                nap();
                poll();
            }
        }
    }

    private void pollUntil(BooleanSupplier done, Duration timeout) {
        long startNs = System.nanoTime();
        while (loss == null && !done.getAsBoolean() && System.nanoTime() - startNs < timeout.toNanos()) {
            nap();
            poll();
        }
    }

    /** Every lane brings the outcome behind its own data, so only the last copy ends the call. */
    private void onNotice(int cookie, @Nullable String cause) {
        PendingCall call = pendingByCookie.get(cookie);
        if (call == null) {
            lose("answered a request that is not open");
        } else if (call.countNotice() == lanes.size()) {
            pendingByCookie.remove(cookie);
            call.end(cause);
        }
    }

    /** The lanes go first: until they have, the server may still write to the calls' buffers. */
    private void lose(String fate) {
        lanes.forEach(Lane::close);
        loss = "the server at " + address + " " + fate;
        failAll();
    }

    private void failAll() {
        List<PendingCall> calls = List.copyOf(pendingByCookie.values());
        pendingByCookie.clear();
        calls.forEach(call -> call.end(loss));
    }
}
