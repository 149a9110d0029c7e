package dev.bluejay.server;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.server.cluster.Exchange;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.SizeClass;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.event.ServerEvent;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.TransferList;
import dev.bluejay.transport.Transport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Real engines on fakes that deliver messages at once and never finish a transfer or a collective. It is for what takes
 * minutes or great numbers; whatever depends on order belongs in the simulation.
 */
final class Rig {
    static final Duration PEER_TIMEOUT = Transport.DEFAULT_PEER_TIMEOUT;

    static final String SECRET = "sesame";
    private static final Duration NAP = Duration.ofMillis(50);

    final List<String> waitLog = new ArrayList<>();

    final List<ServerEvent> events = new ArrayList<>();

    /** Pairs of servers between which messages vanish. */
    final Set<Set<Integer>> cuts = new HashSet<>();

    private final List<Node> nodes;
    private final List<EngineSeam> engines;
    private long nowNs;

    Rig(int servers) {
        nodes = IntStream.range(0, servers).mapToObj(Node::new).toList();
        engines = nodes.stream()
                .map(node -> new EngineSeam(
                        node, node, Arena.ofAuto().allocate(1 << 16), SECRET, 1, waitLog::add, events::add))
                .toList();
    }

    EngineSeam engine(int server) {
        return engines.get(server);
    }

    Host connect(int server) {
        Host host = new Host();
        host.server = nodes.get(server).acceptor.apply(host);
        return host;
    }

    /** Greets on a read-only lane. */
    Host greetReadOnly(int server, HostMessage greeting) {
        Host host = new Host();
        host.readOnly = true;
        host.server = nodes.get(server).acceptor.apply(host);
        host.say(greeting);
        settle();
        return host;
    }

    Host greet(int server, int rank, int ranks) {
        Host host = connect(server).say(new Hello(Limits.VERSION, SECRET, rank, ranks));
        settle();
        return host;
    }

    /** Greets a host on each of these servers, and opens their world as group 0. */
    List<Host> world(int... serverByRank) {
        List<Member> members = IntStream.range(0, serverByRank.length)
                .mapToObj(rank -> new Member(rank, serverByRank[rank]))
                .toList();
        return members.stream()
                .map(member ->
                        greet(member.server(), member.rank(), members.size()).say(new OpenGroup(0, members)))
                .toList();
    }

    static Request request(int cookie, int members, long blockBytes) {
        HostBuffer buffer = new HostBuffer(4096, members * blockBytes, 1, Datatype.BYTE, new Blocks.Even(blockBytes));
        return new Request(cookie, 0, buffer, buffer);
    }

    static Request broadcast(int root, long bytes, boolean keep) {
        HostBuffer buffer = new HostBuffer(4096, bytes, 1, Datatype.BYTE, new Blocks.Single(bytes));
        return new Request(1, 0, buffer, buffer, RouteChoice.STAGED, false, Operation.broadcast(root), keep);
    }

    void settle() {
        while (engines.stream().mapToInt(engine -> engine.poll(nowNs)).sum() > 0) {}
    }

    /** Lets time pass as it does for servers that nap. */
    void pass(Duration time) {
        for (long naps = time.dividedBy(NAP); naps > 0; naps--) {
            skip(NAP);
        }
    }

    /** Lets time pass as it does for servers that are suspended. */
    void skip(Duration time) {
        nowNs += time.toNanos();
        settle();
    }

    static final class Host implements Lane {
        final List<String> heard = new ArrayList<>();
        LaneListener server;
        boolean polls = true;
        boolean closed;
        boolean readOnly;
        int openPosts;

        Host say(HostMessage message) {
            HostEncoder.encode(message).forEach(server::onMessage);
            return this;
        }

        void completeTransfers() {
            for (; openPosts > 0; openPosts--) {
                server.onCompleted();
            }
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
            return true;
        }

        @Override
        public boolean trySend(byte[] message) {
            try {
                return polls && heard.add(ServerMessage.decode(message).toString());
            } catch (ProtocolException e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public boolean tryNotify(int immediate) {
            return polls && heard.add("Immediate " + immediate);
        }

        @Override
        public int post(TransferList transfers, int from) {
            openPosts++;
            return transfers.size() - from;
        }

        @Override
        public void close() {
            closed = true;
        }
    }

    private final class Node implements Transport, Exchange, Team, Region {
        private final int number;
        private final ArrayDeque<byte[]> inbox = new ArrayDeque<>();
        private Function<Lane, LaneListener> acceptor;

        Node(int number) {
            this.number = number;
        }

        @Override
        public Address listen(String endpoint, Function<Lane, LaneListener> laneAcceptor) {
            acceptor = laneAcceptor;
            return new Address("rig", "server");
        }

        @Override
        public Lane connect(String endpoint, Duration timeout, LaneListener listener) {
            throw new AssertionError("a server does not connect");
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
        public long pieceBytes() {
            return 0;
        }

        @Override
        public List<Long> keysOf(MemorySegment part) {
            return List.of();
        }

        @Override
        public int poll() {
            return 0;
        }

        @Override
        public void await(long timeoutNs) {}

        @Override
        public void close() {}

        @Override
        public int server() {
            return number;
        }

        @Override
        public int servers() {
            return nodes.size();
        }

        @Override
        public void send(int server, byte[] message) {
            if (!cuts.contains(Set.of(number, server))) {
                nodes.get(server).inbox.add(message);
            }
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
            return () -> false;
        }

        @Override
        public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
            return () -> false;
        }
    }
}
