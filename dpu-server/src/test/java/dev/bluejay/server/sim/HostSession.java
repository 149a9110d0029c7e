package dev.bluejay.server.sim;

import com.google.protobuf.ByteString;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.protocol.ServerMessage.Failure;
import dev.bluejay.protocol.ServerMessage.Refusal;
import dev.bluejay.protocol.ServerMessage.Rerouted;
import dev.bluejay.protocol.ServerMessage.ServerAddress;
import dev.bluejay.protocol.ServerMessage.Welcome;
import dev.bluejay.protocol.wire.Wire;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.LaneListener;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A host's end of its session. Like the real clients it adds lanes one by one, and acts on an outcome's last copy. */
final class HostSession {
    interface Listener {
        /** Every lane has been welcomed. */
        void onOpened(int server);

        /** The fault is null for a success. */
        void onOutcome(int cookie, Fault fault);

        void onRerouted(int cookie);

        void onBallotResult(BallotResult result);

        void onServerAddress(String endpoint);

        void onLost(String cause);
    }

    /** An outcome that has yet to come on all lanes. */
    private record Copies(Fault fault, BitSet lanes) {}

    private static final int MOST_RAILS = 3;

    private final World world;
    private final Dice dice;
    private final Hello hello;
    private final FakeTransport server;
    private final HostMemory memory;
    private final Listener listener;
    private final boolean fragments;
    private final List<End> ends = new ArrayList<>();
    private final List<Welcome> welcomes = new ArrayList<>();
    private final Map<Integer, Copies> copiesByCookie = new HashMap<>();
    private final ArrayDeque<byte[]> unsent = new ArrayDeque<>();

    HostSession(World world, Hello hello, FakeTransport server, HostMemory memory, Listener listener) {
        this.world = world;
        this.hello = hello;
        this.server = server;
        this.memory = memory;
        this.listener = listener;
        dice = world.dice();
        fragments = dice.oneIn(8);
        addLane(0, hello);
    }

    /** Whether the server is known to count this rank among the run's. */
    boolean isAdmitted() {
        return !welcomes.isEmpty();
    }

    boolean hasSentAll() {
        return unsent.isEmpty();
    }

    /** Whether a success, or else a failure, is on its way to the host on some lane. */
    boolean expectsNotice(boolean success) {
        return ends.stream().anyMatch(end -> end.lane.carriesNotice(success));
    }

    void send(HostMessage message) {
        List<byte[]> parts = HostEncoder.encode(message);
        if (fragments && parts.size() == 1) {
            parts = fragment(parts.getFirst());
        }
        if (parts.size() > 1) {
            world.trace().add(Event.FRAGMENTED);
        }
        unsent.addAll(parts);
        flush();
    }

    void sendGarbage() {
        unsent.add(new byte[] {-1});
    }

    void flush() {
        while (!unsent.isEmpty() && ends.getFirst().lane.trySendFromHost(unsent.element())) {
            unsent.remove();
            world.trace().add(Event.HOST_ACTED);
        }
    }

    void poll() {
        int count = ends.size();
        int first = dice.below(count);
        for (int i = 0; i < count; i++) {
            End end = ends.get((first + i) % count);
            end.lane.pollFromHost(end);
        }
    }

    void landAcknowledged() {
        ends.forEach(end -> end.lane.landAcknowledged());
    }

    void breakOneLane() {
        dice.pick(ends).lane.cut();
    }

    void close() {
        ends.forEach(end -> end.lane.closeFromHost());
    }

    private void addLane(int rail, HostMessage greeting) {
        memory.useRail(rail);
        FakeLane lane = server.connectFrom(memory, rail, false);
        ends.add(new End(ends.size(), lane));
        // A lane that declines this has broken, and will say so.
        lane.trySendFromHost(HostEncoder.encode(greeting).getFirst());
    }

    private void onWelcome(int lane, Welcome welcome) {
        if (lane != welcomes.size()) {
            throw new Violation("rank " + hello.rank() + " was welcomed twice on lane " + lane);
        }
        welcomes.add(welcome);
        if (lane == welcomes.getFirst().furtherLanes().size()) {
            listener.onOpened(welcome.server());
        } else {
            // Devices are numbered in the order of their first use.
            int rail = dice.below(Math.min(MOST_RAILS, memory.rails() + 1));
            world.trace().add(rail == 0 ? Event.LANE_JOINED : Event.RAIL_JOINED);
            addLane(rail, new Join(hello.secret(), hello.rank(), rail));
        }
    }

    private void onCopy(int lane, int cookie, Fault fault) {
        Copies copies = copiesByCookie.computeIfAbsent(cookie, _ -> new Copies(fault, new BitSet()));
        if (copies.lanes().get(lane) || !Objects.equals(copies.fault(), fault)) {
            throw new Violation("rank " + hello.rank() + " got two outcomes for call " + cookie);
        }
        copies.lanes().set(lane);
        int count = copies.lanes().cardinality();
        if (count == ends.size()) {
            copiesByCookie.remove(cookie);
        }
        if (count == (world.defect() == Defect.FIRST_COPY ? 1 : ends.size())) {
            listener.onOutcome(cookie, fault);
        }
    }

    /** Cuts a message that would fit a lane. The real encoder never does, but the protocol allows it. */
    private List<byte[]> fragment(byte[] whole) {
        List<byte[]> parts = new ArrayList<>();
        for (int start = 0; start < whole.length; ) {
            int left = whole.length - start;
            int bytes = dice.between(1, Math.min(left, 1000));
            Wire.Fragment.Builder part = Wire.Fragment.newBuilder()
                    .setData(ByteString.copyFrom(whole, start, bytes))
                    .setLast(bytes == left);
            parts.add(Wire.HostMessage.newBuilder().setFragment(part).build().toByteArray());
            start += bytes;
        }
        return parts;
    }

    private final class End implements LaneListener {
        final int number;
        final FakeLane lane;

        End(int number, FakeLane lane) {
            this.number = number;
            this.lane = lane;
        }

        @Override
        public void onImmediate(int cookie) {
            onCopy(number, cookie, null);
        }

        @Override
        public void onMessage(byte[] message) {
            try {
                switch (ServerMessage.decode(message)) {
                    case Welcome welcome -> onWelcome(number, welcome);
                    case BallotResult result -> listener.onBallotResult(result);
                    case Rerouted rerouted -> listener.onRerouted(rerouted.cookie());
                    case ServerAddress address -> listener.onServerAddress(address.endpoint());
                    case Refusal refusal -> listener.onLost(refusal.cause());
                    case Failure failure -> onCopy(number, failure.cookie(), failure.fault());
                }
            } catch (ProtocolException e) {
                throw new Violation("rank " + hello.rank() + " cannot read its server: " + e.getMessage());
            }
        }

        @Override
        public void onCompleted() {
            throw new IllegalStateException("a host posts no transfers");
        }

        @Override
        public void onLost(String cause) {
            listener.onLost(cause);
        }
    }
}
