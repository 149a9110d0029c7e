package dev.bluejay.client;

import static org.awaitility.Awaitility.await;

import dev.bluejay.protocol.HostDecoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/** The server's end of one session on the {@code local} transport. It says only what a test tells it to. */
final class ScriptedServer implements LaneListener, AutoCloseable {
    private final Transport transport = NativeTransport.open("local", Transport.DEFAULT_PEER_TIMEOUT);
    private final List<Lane> lanes = new ArrayList<>();
    private final HostDecoder decoder = new HostDecoder();
    private final Queue<HostMessage> received = new ArrayDeque<>();
    private final Address address = transport.listen("", lane -> {
        lanes.add(lane);
        return this;
    });

    Address address() {
        return address;
    }

    /** The next message on any lane, which must be of this kind. */
    <T extends HostMessage> T receive(Class<T> kind) {
        pollUntil(() -> !received.isEmpty());
        return kind.cast(received.remove());
    }

    void send(int lane, ServerMessage message) {
        send(lane, message.encode());
    }

    void send(int lane, byte[] message) {
        pollUntil(() -> lanes.get(lane).trySend(message));
    }

    void succeed(int lane, int cookie) {
        pollUntil(() -> lanes.get(lane).tryNotify(cookie));
    }

    void hangUp() {
        lanes.forEach(Lane::close);
    }

    @Override
    public void onMessage(byte[] message) {
        try {
            Optional.ofNullable(decoder.decode(message)).ifPresent(received::add);
        } catch (ProtocolException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void onImmediate(int immediate) {
        throw new AssertionError("a host sends no immediate data");
    }

    @Override
    public void onCompleted() {
        throw new AssertionError("no transfer was posted");
    }

    /** A client hangs up on a server that misbehaves. */
    @Override
    public void onLost(String cause) {}

    @Override
    public void close() {
        transport.close();
    }

    private void pollUntil(BooleanSupplier done) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    transport.poll();
                    return done.getAsBoolean();
                });
    }
}
