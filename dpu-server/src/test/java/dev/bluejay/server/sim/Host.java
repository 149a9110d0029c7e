package dev.bluejay.server.sim;

import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.protocol.ServerMessage.Failure;
import dev.bluejay.protocol.ServerMessage.Refusal;
import dev.bluejay.protocol.ServerMessage.Welcome;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.LaneListener;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One host rank, which follows its script and speaks the real protocol. */
final class Host implements LaneListener {
    private enum State {
        GREETING,
        AWAKE,
        /** It makes no call until the rest of the cluster has come to a standstill. */
        COMPUTING,
        LEAVING,
        /** It has broken the protocol and will never poll again, but leaves its lane open. */
        DEAF,
        GONE
    }

    private final int rank;
    private final Scenario scenario;
    private final Oracle oracle;
    private final Trace trace;
    private final HostMemory memory;
    private final FakeLane lane;
    private final ArrayDeque<Action> script;
    private final Map<Integer, OpenRequest> openByCookie = new LinkedHashMap<>();
    private final ArrayDeque<byte[]> unsent = new ArrayDeque<>();
    private State state = State.GREETING;
    private Call beingPosted;
    private int posts;

    Host(int rank, Scenario scenario, FakeTransport server, Oracle oracle, Trace trace) {
        this.rank = rank;
        this.scenario = scenario;
        this.oracle = oracle;
        this.trace = trace;
        memory = new HostMemory(rank, this::onDenial);
        lane = server.connectFrom(memory);
        script = new ArrayDeque<>(scenario.scripts().get(rank));
        send(new Hello(Limits.VERSION, Node.SECRET, rank, scenario.ranks()));
    }

    int posts() {
        return posts;
    }

    boolean isInSession() {
        return state == State.AWAKE || state == State.COMPUTING;
    }

    boolean isComputing() {
        return state == State.COMPUTING;
    }

    boolean isGone() {
        return state == State.GONE || state == State.DEAF;
    }

    void step() {
        if (state == State.DEAF) {
            flush();
        } else if (state != State.COMPUTING && state != State.GONE) {
            lane.pollFromHost(this);
            flush();
            if (state == State.AWAKE && unsent.isEmpty() && tryNextAction()) {
                trace.add(Event.HOST_ACTED);
            }
        }
    }

    /** At a standstill, whatever data can arrive without a call on this host must have. */
    void checkArrivals() {
        for (OpenRequest request : openByCookie.values()) {
            if (oracle.isDue(request.call())) {
                request.checkData("at a standstill, though all its ranks have posted");
                trace.add(Event.ARRIVED_UNPOLLED);
            }
        }
    }

    void wake() {
        state = State.AWAKE;
    }

    void kill() {
        oracle.onFaulty(rank);
        closeLane();
    }

    void leaveEarly() {
        oracle.onFaulty(rank);
        leave();
    }

    /** Sends bytes that are no message, and never hears the refusal. */
    void babble() {
        oracle.onFaulty(rank);
        unsent.add(new byte[] {-1});
        state = State.DEAF;
    }

    @Override
    public void onImmediate(int cookie) {
        OpenRequest request = take(cookie);
        oracle.checkSuccess(request.call(), rank);
        request.checkData("after it succeeded");
    }

    @Override
    public void onMessage(byte[] message) {
        switch (decode(message)) {
            case Welcome welcome -> onWelcome(welcome);
            case Refusal refusal -> onLost(refusal.cause());
            case Failure failure -> {
                OpenRequest request = take(failure.cookie());
                oracle.checkFailure(request.call(), rank, failure.fault());
                request.checkGaps();
            }
        }
    }

    @Override
    public void onCompleted() {
        throw new IllegalStateException("a host posts no transfers");
    }

    @Override
    public void onLost(String cause) {
        if (state != State.LEAVING) {
            oracle.checkLoss(rank, cause);
        }
        closeLane();
    }

    @Override
    public String toString() {
        return "rank " + rank + " is " + state + " with calls " + openByCookie.keySet() + " open";
    }

    private boolean tryNextAction() {
        if (script.isEmpty()) {
            if (openByCookie.isEmpty()) {
                leave();
            }
            return state == State.LEAVING;
        }
        switch (script.element()) {
            case Action.Open open -> send(new OpenGroup(open.group().id(), scenario.membersOf(open.group())));
            case Action.Post post -> post(post.call());
            case Action.Close close -> send(new CloseGroup(close.group().id()));
            case Action.Compute _ -> state = State.COMPUTING;
            case Action.Await await -> {
                if (openByCookie.containsKey(await.call().number())) {
                    return false;
                }
            }
        }
        script.remove();
        return true;
    }

    private void post(Call call) {
        OpenRequest request = new OpenRequest(call, rank, memory);
        openByCookie.put(call.number(), request);
        beingPosted = call;
        send(request.message());
    }

    private void leave() {
        state = State.LEAVING;
        send(new Goodbye());
    }

    private void send(HostMessage message) {
        unsent.addAll(HostEncoder.encode(message));
        flush();
    }

    private void flush() {
        while (!unsent.isEmpty() && lane.trySendFromHost(unsent.element())) {
            unsent.remove();
            trace.add(Event.HOST_ACTED);
        }
        if (unsent.isEmpty() && beingPosted != null) {
            oracle.onPosted(beingPosted);
            beingPosted = null;
            posts++;
        }
    }

    private void onWelcome(Welcome welcome) {
        if (state != State.GREETING
                || welcome.server() != scenario.serverByRank().get(rank)) {
            throw new Violation(this + ", and got " + welcome);
        }
        state = State.AWAKE;
    }

    private void onDenial() {
        oracle.onFaulty(rank);
        trace.add(Event.ACCESS_DENIED);
    }

    private OpenRequest take(int cookie) {
        OpenRequest request = openByCookie.remove(cookie);
        if (request == null) {
            throw new Violation(this + ", and got an outcome for call " + cookie);
        }
        request.release();
        return request;
    }

    private void closeLane() {
        lane.closeFromHost();
        state = State.GONE;
        List.copyOf(openByCookie.keySet()).forEach(cookie -> take(cookie).checkGaps());
    }

    private ServerMessage decode(byte[] message) {
        try {
            return ServerMessage.decode(message);
        } catch (ProtocolException e) {
            throw new Violation("rank " + rank + " cannot read its server: " + e.getMessage());
        }
    }
}
