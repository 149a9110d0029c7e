package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.Scenario.Dpu;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.Transport;
import dev.bluejay.transport.TransportException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One server's transport. */
final class FakeTransport implements Transport {
    private record Accepted(FakeLane lane, LaneListener listener) {}

    private final class StagingRegion implements Region {
        private final long bytes;

        StagingRegion(long bytes) {
            this.bytes = bytes;
        }

        @Override
        public long pieceBytes() {
            return dpu.pieceBytes();
        }

        @Override
        public List<Long> keysOf(MemorySegment part) {
            throw new Violation("a server asked for the keys of its staging");
        }

        @Override
        public void close() {
            if (polled) {
                throw new Violation("staging was deregistered while its server ran");
            }
            pinnedBytes -= bytes;
            if (pinnedBytes == 0) {
                ledger.onRegistered(0, 0);
            }
        }
    }

    private final World world;
    private final int server;
    private final Dpu dpu;
    private final Dice dice;
    private final Trace trace;
    private final MemorySegment staging;
    private final StagingLedger ledger;
    private final Lag acceptLag;
    private final List<FakeLane> lanes = new ArrayList<>();
    private final List<Accepted> accepted = new ArrayList<>();
    private Function<Lane, LaneListener> acceptor;
    private long pinnedBytes;
    private boolean polled;
    private boolean closed;

    FakeTransport(World world, int server, Dpu dpu, MemorySegment staging, StagingLedger ledger) {
        this.world = world;
        this.server = server;
        this.dpu = dpu;
        this.staging = staging;
        this.ledger = ledger;
        dice = world.dice();
        trace = world.trace();
        acceptLag = dice.lag();
    }

    @Override
    public Address listen(String endpoint, Function<Lane, LaneListener> laneAcceptor) {
        acceptor = laneAcceptor;
        return new Address("fake", "server");
    }

    @Override
    public Lane connect(String endpoint, Duration timeout, LaneListener listener) {
        throw new Violation("a server connected to " + endpoint);
    }

    @Override
    public Lane connectReadOnly(String endpoint, Duration timeout, LaneListener listener) {
        return connect(endpoint, timeout, listener);
    }

    @Override
    public Region register(MemorySegment memory, Access access) {
        if (acceptor == null || polled) {
            throw new Violation("a server must register after it listens and before it polls");
        }
        if (access != Access.LOCAL || memory.address() != staging.address() || memory.byteSize() > staging.byteSize()) {
            throw new Violation("a server registered " + memory + " with " + access + ", not its staging alone");
        }
        if (pinnedBytes + memory.byteSize() > dpu.pinnableBytes()) {
            trace.add(Event.PINNING_REFUSED);
            throw new TransportException("the locked-memory limit is " + dpu.pinnableBytes(), true);
        }
        boolean first = pinnedBytes == 0;
        pinnedBytes += memory.byteSize();
        if (first) {
            ledger.onRegistered(memory.byteSize(), dpu.pieceBytes());
            trace.add(Event.REGISTERED);
        }
        return new StagingRegion(memory.byteSize());
    }

    @Override
    public int poll() {
        polled = true;
        int events = 0;
        if (accepted.size() < lanes.size() && !acceptLag.holds()) {
            FakeLane lane = lanes.get(accepted.size());
            trace.add(Event.ACCEPTED);
            accepted.add(new Accepted(lane, acceptor.apply(lane)));
            events++;
        }
        int first = accepted.isEmpty() ? 0 : dice.below(accepted.size());
        for (int i = 0; i < accepted.size(); i++) {
            Accepted each = accepted.get((first + i) % accepted.size());
            while (each.lane().tryDeliverToServer(each.listener())) {
                events++;
            }
        }
        return events;
    }

    @Override
    public void await(long timeoutNs) {
        throw new Violation("an engine slept inside a poll");
    }

    @Override
    public void close() {
        closed = true;
        lanes.forEach(FakeLane::close);
        accepted.clear();
        acceptor = null;
    }

    /** Opens a lane from a host. Some later poll accepts it. */
    FakeLane connectFrom(HostMemory host, int hostRail, boolean readOnly) {
        FakeLane lane = new FakeLane(world, new TransferQueue(world, server, ledger, host, hostRail, readOnly));
        lanes.add(lane);
        if (closed) {
            lane.close();
        }
        return lane;
    }

    void advanceLanes() {
        for (FakeLane lane : lanes) {
            lane.advance();
        }
    }
}
