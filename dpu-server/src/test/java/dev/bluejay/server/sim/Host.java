package dev.bluejay.server.sim;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.sim.Trace.Event;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One host rank, which follows its script and speaks the real protocol. */
final class Host implements HostSession.Listener {
    private enum State {
        GREETING,
        AWAKE,
        /** It makes no call until the rest of the cluster has come to a standstill. */
        COMPUTING,
        LEAVING,
        /** It has broken the protocol and will never poll again, but leaves its lanes open. */
        DEAF,
        GONE
    }

    /** Most devices take a buffer whole. */
    private static final List<Integer> PIECE_BYTES = List.of(0, 0, 0, Limits.LEAST_PIECE_BYTES, 64 << 10);

    private final int rank;
    private final Scenario scenario;
    private final Oracle oracle;
    private final Trace trace;
    private final HostMemory memory;
    private final Clock clock;
    private final HostSession session;
    private final HostDataLanes dataLanes;
    private final HostVotes votes;
    private final ArrayDeque<Action> script;
    private final Map<Integer, OpenRequest> openByCookie = new LinkedHashMap<>();
    private final Map<Long, Request> keptByGroup = new HashMap<>();
    private State state = State.GREETING;
    private Call beingPosted;

    Host(World world, int rank, Scenario scenario, List<FakeTransport> servers, Oracle oracle) {
        this.rank = rank;
        this.scenario = scenario;
        this.oracle = oracle;
        trace = world.trace();
        clock = world.clock();
        memory = new HostMemory(rank, world.dice().pick(PIECE_BYTES), this::onDenial);
        script = new ArrayDeque<>(scenario.scripts().get(rank));
        Hello hello = new Hello(Limits.VERSION, Node.SECRET, rank, scenario.ranks());
        session = new HostSession(world, hello, servers.get(server()), memory, this);
        votes = new HostVotes(rank, session, oracle, clock);
        boolean walledOff = !scenario.mishaps().isEmpty() && world.dice().oneIn(20);
        dataLanes = new HostDataLanes(world, rank, servers, memory, session, walledOff);
    }

    int rank() {
        return rank;
    }

    int server() {
        return scenario.serverByRank().get(rank);
    }

    boolean isInRun() {
        return isJoining() || state == State.AWAKE || state == State.COMPUTING;
    }

    boolean isJoining() {
        return state == State.GREETING && session.isAdmitted();
    }

    boolean expectsNotice(boolean success) {
        return !openByCookie.isEmpty() && session.expectsNotice(success);
    }

    boolean awaitsAResult() {
        return isInRun() && !votes.isEmpty();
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
            session.poll();
            dataLanes.poll();
            flush();
            if (state == State.AWAKE && session.hasSentAll() && tryNextAction()) {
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

    /** At a standstill, a host that polls must not have waited too long for an outcome. */
    void checkPatience() {
        if (state == State.AWAKE) {
            openByCookie.values().forEach(request -> oracle.checkPatience(request.call(), rank, request.postedNs()));
            votes.checkPatience();
        }
    }

    void wake() {
        state = State.AWAKE;
        trace.add(Event.HOST_ACTED);
    }

    void kill() {
        oracle.onFaulty(rank);
        close();
    }

    void breakOneLane() {
        oracle.onFaulty(rank);
        session.breakOneLane();
    }

    boolean hasDataLane() {
        return !dataLanes.isEmpty();
    }

    void breakOneDataLane() {
        oracle.onUnreadable(rank);
        dataLanes.breakOne();
    }

    void leaveEarly() {
        oracle.onFaulty(rank);
        leave();
    }

    /** Sends bytes that are no message, and never hears the refusal. */
    void babble() {
        oracle.onFaulty(rank);
        session.sendGarbage();
        state = State.DEAF;
    }

    @Override
    public void onOpened(int server) {
        if (state != State.GREETING || server != server()) {
            throw new Violation(this + ", and was welcomed by server " + server);
        }
        state = State.AWAKE;
    }

    @Override
    public void onOutcome(int cookie, Fault fault) {
        OpenRequest request = take(cookie);
        if (fault == null) {
            request.checkData("after it succeeded");
            oracle.checkSuccess(request.call(), rank, request.isDirect());
        } else {
            oracle.checkFailure(request.call(), rank, fault);
            request.checkGaps();
        }
    }

    @Override
    public void onRerouted(int cookie) {
        openByCookie.get(cookie).onRerouted();
        trace.add(Event.REROUTED);
    }

    @Override
    public void onBallotResult(BallotResult result) {
        votes.onResult(result);
    }

    @Override
    public void onServerAddress(String endpoint) {
        dataLanes.onServerAddress(endpoint);
    }

    @Override
    public void onLost(String cause) {
        if (state != State.LEAVING) {
            oracle.checkLoss(rank, cause);
        }
        close();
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
            case Action.Open open -> session.send(new OpenGroup(open.group().id(), scenario.membersOf(open.group())));
            case Action.Post post -> {
                if (!tryPost(post.call())) {
                    return false;
                }
            }
            case Action.Close close -> session.send(new CloseGroup(close.group().id()));
            case Action.Vote vote -> votes.vote(vote.call());
            case Action.NeedResult need -> {
                if (!votes.tryTakeResult(need.call())) {
                    return false;
                }
            }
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

    private boolean tryPost(Call call) {
        boolean wantsDirect =
                call.parts().get(call.group().ranks().indexOf(rank)).wantsDirect();
        RouteChoice route = wantsDirect ? dataLanes.tryReach(otherServersOf(call)) : RouteChoice.STAGED;
        if (route == null) {
            return false;
        }
        OpenRequest request = new OpenRequest(call, rank, route, memory, oracle.sharedBlocks, clock.nowNs());
        openByCookie.put(call.number(), request);
        if (call.recoverable()) {
            oracle.agreement.track(call, rank, () -> {
                session.landAcknowledged();
                return request.hasAllData();
            });
        }
        beingPosted = call;
        session.send(shorten(request.message()));
        flush();
        return true;
    }

    /** A request that its group has kept needs only to be repeated. */
    private HostMessage shorten(HostMessage message) {
        if (!(message instanceof Request request) || !request.keep()) {
            return message;
        }
        Request kept = keptByGroup.put(request.group(), request);
        if (kept == null || !kept.send().equals(request.send()) || !kept.route().equals(request.route())) {
            return request;
        }
        trace.add(Event.REPEATED);
        return new Repeat(request.cookie(), request.group());
    }

    private List<Integer> otherServersOf(Call call) {
        return call.group().ranks().stream()
                .map(scenario.serverByRank()::get)
                .filter(other -> other != server())
                .distinct()
                .toList();
    }

    private void leave() {
        state = State.LEAVING;
        votes.abandon();
        session.send(new Goodbye());
    }

    private void flush() {
        session.flush();
        if (session.hasSentAll() && beingPosted != null) {
            oracle.onPosted(beingPosted);
            beingPosted = null;
        }
    }

    private void onDenial(boolean onDataLane) {
        if (onDataLane) {
            oracle.onUnreadable(rank);
        } else {
            oracle.onFaulty(rank);
        }
        trace.add(Event.ACCESS_DENIED);
    }

    private OpenRequest take(int cookie) {
        OpenRequest request = openByCookie.remove(cookie);
        if (request == null) {
            throw new Violation(this + ", and got an outcome for call " + cookie);
        }
        if (request.call().recoverable()) {
            boolean whole = request.hasAllData();
            oracle.agreement.track(request.call(), rank, () -> whole);
        }
        request.release();
        return request;
    }

    private void close() {
        session.close();
        dataLanes.close();
        state = State.GONE;
        List.copyOf(openByCookie.keySet()).forEach(cookie -> take(cookie).checkGaps());
    }
}
