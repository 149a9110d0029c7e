package dev.bluejay.server;

import static java.util.Objects.requireNonNull;

import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.TransferList;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** For {@link WarmUp}: a transport and an exchange on which messages pass, and all else ends at once with no effect. */
final class PretendNode implements Transport, Exchange, Team, Region {
    private final int server;
    private final List<PretendNode> all;
    private final ArrayDeque<byte[]> inbox = new ArrayDeque<>();
    private final ArrayDeque<LaneListener> completions = new ArrayDeque<>();
    private @Nullable Function<Lane, LaneListener> acceptor;
    private @Nullable LaneListener session;

    private PretendNode(int server, List<PretendNode> all) {
        this.server = server;
        this.all = all;
    }

    static List<PretendNode> connected(int servers) {
        List<PretendNode> all = new ArrayList<>();
        for (int server = 0; server < servers; server++) {
            all.add(new PretendNode(server, all));
        }
        return all;
    }

    /** Opens a lane to the engine, as a host would. */
    void connect(boolean readOnly, HostMessage greeting) {
        PretendLane lane = new PretendLane(readOnly);
        LaneListener listener = requireNonNull(acceptor).apply(lane);
        lane.listener = listener;
        session = readOnly ? session : listener;
        HostEncoder.encode(greeting).forEach(listener::onMessage);
    }

    /** Speaks on the lane that is not read-only. */
    void say(HostMessage message) {
        HostEncoder.encode(message).forEach(requireNonNull(session)::onMessage);
    }

    @Override
    public Address listen(String endpoint, Function<Lane, LaneListener> laneAcceptor) {
        acceptor = laneAcceptor;
        return new Address("none", "none");
    }

    @Override
    public Lane connect(String endpoint, Duration timeout, LaneListener listener) {
        throw new UnsupportedOperationException("a server does not connect");
    }

    @Override
    public Lane connectReadOnly(String endpoint, Duration timeout, LaneListener listener) {
        return connect(endpoint, timeout, listener);
    }

    @Override
    public Region register(MemorySegment memory, Access access) {
        return this;
    }

    @Override
    public int poll() {
        int events = completions.size();
        for (int i = 0; i < events; i++) {
            completions.remove().onCompleted();
        }
        return events;
    }

    @Override
    public void await(long timeoutNs) {}

    @Override
    public void close() {}

    @Override
    public long pieceBytes() {
        return 0;
    }

    @Override
    public List<Long> keysOf(MemorySegment part) {
        return List.of();
    }

    @Override
    public int server() {
        return server;
    }

    @Override
    public int servers() {
        return all.size();
    }

    @Override
    public void send(int to, byte[] message) {
        all.get(to).inbox.add(message);
    }

    @Override
    public int pollMessages(Consumer<byte[]> receiver) {
        if (inbox.isEmpty()) {
            return 0;
        }
        receiver.accept(inbox.remove());
        return 1;
    }

    @Override
    public Team team(List<Integer> servers, SizeClass sizeClass) {
        return this;
    }

    @Override
    public Collective postEqual(ByteBuffer send, ByteBuffer receive, int shareBytes) {
        receive.put(0, send, 0, all.size() * shareBytes);
        return () -> true;
    }

    /** Each share comes back to its sender, so that it ends in a status word. */
    @Override
    public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
        for (int peer = 0; peer < all.size(); peer++) {
            receive.put(received.offset(peer), send, sent.offset(peer), sent.bytes(peer));
        }
        return () -> true;
    }

    private final class PretendLane implements Lane {
        private final boolean readOnly;
        private @Nullable LaneListener listener;

        PretendLane(boolean readOnly) {
            this.readOnly = readOnly;
        }

        @Override
        public int rail() {
            return 0;
        }

        @Override
        public boolean isReadOnly() {
            return readOnly;
        }

        @Override
        public boolean crossesNetwork() {
            return false;
        }

        @Override
        public boolean trySend(byte[] message) {
            return true;
        }

        @Override
        public boolean tryNotify(int immediate) {
            return true;
        }

        @Override
        public int post(TransferList transfers, int from) {
            completions.add(requireNonNull(listener));
            return transfers.size() - from;
        }

        @Override
        public void close() {}
    }
}
