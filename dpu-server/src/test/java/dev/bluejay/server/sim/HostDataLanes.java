package dev.bluejay.server.sim;

import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage.FindServer;
import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.protocol.ServerMessage.Welcome;
import dev.bluejay.transport.LaneListener;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A host's ends of its data lanes. Like the real clients it opens them one by one, and tries each once. */
final class HostDataLanes {
    private final World world;
    private final int rank;
    private final List<FakeTransport> servers;
    private final HostMemory memory;
    private final HostSession session;

    /** A few hosts reach no server but their own. */
    private final boolean walledOff;

    private final Map<Integer, End> byServer = new LinkedHashMap<>();
    private int asked = -1;

    HostDataLanes(
            World world,
            int rank,
            List<FakeTransport> servers,
            HostMemory memory,
            HostSession session,
            boolean walledOff) {
        this.world = world;
        this.rank = rank;
        this.servers = servers;
        this.memory = memory;
        this.session = session;
        this.walledOff = walledOff;
    }

    /** Returns what a request that needs these servers can ask for, or null while a lane is being opened. */
    RouteChoice tryReach(List<Integer> others) {
        for (int server : others) {
            End end = byServer.get(server);
            if (walledOff || (end != null && end.failed)) {
                return RouteChoice.stagedFor("rank " + rank + " has no data lane to server " + server);
            }
            if (end == null && asked < 0) {
                asked = server;
                session.send(new FindServer(server));
            }
            if (end == null || !end.welcomed) {
                return null;
            }
        }
        return RouteChoice.DIRECT;
    }

    void onServerAddress(String endpoint) {
        if (!endpoint.equals("server-" + asked)) {
            throw new Violation("rank " + rank + " asked for server " + asked + ", and was sent to " + endpoint);
        }
        int rail = world.dice().below(memory.rails());
        FakeLane lane = servers.get(asked).connectFrom(memory, rail, true);
        byServer.put(asked, new End(lane));
        lane.trySendFromHost(HostEncoder.encode(new OpenDataLane(Node.SECRET, rank, rail, asked))
                .getFirst());
        asked = -1;
    }

    void poll() {
        for (End end : byServer.values()) {
            end.lane.pollFromHost(end);
        }
    }

    boolean isEmpty() {
        return byServer.isEmpty();
    }

    void breakOne() {
        world.dice().pick(List.copyOf(byServer.values())).lane.cut();
    }

    void close() {
        byServer.values().forEach(end -> end.lane.closeFromHost());
    }

    private final class End implements LaneListener {
        final FakeLane lane;
        boolean welcomed;
        boolean failed;

        End(FakeLane lane) {
            this.lane = lane;
        }

        @Override
        public void onMessage(byte[] message) {
            try {
                welcomed = ServerMessage.decode(message) instanceof Welcome;
            } catch (ProtocolException e) {
                throw new Violation("rank " + rank + " cannot read a data lane's server: " + e.getMessage());
            }
            if (welcomed) {
                world.trace().add(Trace.Event.DATA_LANE_OPENED);
            } else {
                lane.closeFromHost();
                failed = true;
            }
        }

        @Override
        public void onImmediate(int immediate) {
            throw new Violation("an immediate on a data lane");
        }

        @Override
        public void onCompleted() {
            throw new IllegalStateException("a host posts no transfers");
        }

        @Override
        public void onLost(String cause) {
            failed = true;
        }
    }
}
