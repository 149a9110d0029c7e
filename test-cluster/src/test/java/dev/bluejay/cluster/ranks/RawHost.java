package dev.bluejay.cluster.ranks;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;

/** A host that says whatever it is told to, and keeps what it hears as text. */
final class RawHost implements LaneListener {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final Transport transport;
    private final Lane lane;
    private final ArrayDeque<String> heard = new ArrayDeque<>();

    RawHost(int server) {
        Address address = Address.parse(System.getenv("BLUEJAY_SERVERS").split(",", -1)[server]);
        transport = NativeTransport.open(address.provider(), TIMEOUT);
        lane = transport.connect(address.endpoint(), TIMEOUT, this);
    }

    HostBuffer register(MemorySegment memory, Access access, long blockBytes) {
        long key = transport.register(memory, access).keysOf(memory).getFirst();
        return new HostBuffer(memory.address(), memory.byteSize(), key, Datatype.BYTE, new Blocks.Even(blockBytes));
    }

    RawHost say(HostMessage message) {
        HostEncoder.encode(message).forEach(this::say);
        return this;
    }

    RawHost say(byte[] bytes) {
        Check.that(lane.trySend(bytes), "the lane has room");
        return this;
    }

    String hear() {
        long startNs = System.nanoTime();
        while (heard.isEmpty()) {
            Check.that(System.nanoTime() - startNs < TIMEOUT.toNanos(), "the server answers");
            transport.await(1_000_000);
            transport.poll();
        }
        return heard.remove();
    }

    @Override
    public void onMessage(byte[] message) {
        try {
            heard.add(ServerMessage.decode(message).toString());
        } catch (ProtocolException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void onImmediate(int immediate) {
        heard.add("Immediate " + immediate);
    }

    @Override
    public void onCompleted() {
        throw new AssertionError("a host posts no transfers");
    }

    @Override
    public void onLost(String cause) {
        heard.add("Lost: " + cause);
    }
}
