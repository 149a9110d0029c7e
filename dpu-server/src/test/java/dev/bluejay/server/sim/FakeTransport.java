package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.Address;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One server's transport. */
final class FakeTransport implements Transport {
    private record Accepted(FakeLane lane, LaneListener listener) {}

    private record StagingRegion(long pieceBytes) implements Region {
        @Override
        public List<Long> keysOf(MemorySegment part) {
            throw new Violation("a server asked for the keys of its staging");
        }

        @Override
        public void close() {
            throw new Violation("staging was deregistered while its server ran");
        }
    }

    private final Dice dice;
    private final Trace trace;
    private final MemorySegment staging;
    private final StagingLedger ledger;
    private final Lag acceptLag;
    private final List<FakeLane> lanes = new ArrayList<>();
    private final List<Accepted> accepted = new ArrayList<>();
    private Function<Lane, LaneListener> acceptor;
    private boolean registered;

    FakeTransport(Dice dice, Trace trace, MemorySegment staging, StagingLedger ledger) {
        this.dice = dice;
        this.trace = trace;
        this.staging = staging;
        this.ledger = ledger;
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
    public Region register(MemorySegment memory, Access access) {
        if (acceptor == null || registered) {
            throw new Violation("a server must register memory once, after it listens");
        }
        if (access != Access.LOCAL || !memory.equals(staging) || memory.byteSize() != staging.byteSize()) {
            throw new Violation("a server registered " + memory + " with " + access + ", not its staging alone");
        }
        registered = true;
        trace.add(Event.REGISTERED);
        return new StagingRegion(0);
    }

    @Override
    public int poll() {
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
        lanes.forEach(FakeLane::close);
    }

    /** Opens a lane from a host. Some later poll accepts it. */
    FakeLane connectFrom(HostMemory host) {
        FakeLane lane = new FakeLane(dice, trace, new TransferQueue(dice, trace, ledger, host));
        lanes.add(lane);
        return lane;
    }

    void advanceLanes() {
        lanes.forEach(FakeLane::advance);
    }
}
