package dev.bluejay.server.sim;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.collective.Sizes;
import dev.bluejay.server.sim.Trace.Event;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Knows what has gone wrong so far, and from that which outcomes are allowed, and by when. */
final class Oracle {
    /** How long a request may stay open once its fate is sealed, if no server is out of reach. */
    private static final Duration PROMPTLY = Duration.ofSeconds(5);

    final Agreement agreement;
    final SharedBlocks sharedBlocks;

    private final Scenario scenario;
    private final Outages outages;
    private final Trace trace;
    private final Clock clock;
    private final Map<Integer, Long> faultNsByRank = new HashMap<>();

    /** Ranks with a broken data lane. They are lost only if a job comes to need it. */
    private final Set<Integer> unreadable = new HashSet<>();

    private final int[] postsByCall;
    private final long[] lastPostNsByCall;
    private boolean stopped;

    Oracle(World world, Scenario scenario, Outages outages) {
        this.scenario = scenario;
        this.outages = outages;
        trace = world.trace();
        agreement = new Agreement(trace);
        sharedBlocks = new SharedBlocks(scenario, trace);
        clock = world.clock();
        postsByCall = new int[scenario.calls().size()];
        lastPostNsByCall = new long[postsByCall.length];
    }

    void onPosted(Call call) {
        postsByCall[call.number()]++;
        lastPostNsByCall[call.number()] = clock.nowNs();
    }

    void onFaulty(int rank) {
        faultNsByRank.putIfAbsent(rank, clock.nowNs());
    }

    void onUnreadable(int rank) {
        unreadable.add(rank);
    }

    void onStopRequested() {
        stopped = true;
    }

    /** Whether the call must end well with no further help from any host. */
    boolean isDue(Call call) {
        return isPosted(call)
                && call.rejection() == null
                && !stopped
                && !outages.haveBegun()
                && Collections.disjoint(unreadable, call.group().ranks())
                && firstFaultNs(call) == Long.MAX_VALUE;
    }

    /** For a request that is still open at a standstill, on a rank that polls. */
    void checkPatience(Call call, int rank, long postedNs) {
        long sealedNs = Math.min(firstFaultNs(call), isPosted(call) ? lastPostNsByCall[call.number()] : Long.MAX_VALUE);
        if (outages.haveBegun()) {
            sealedNs = outages.areFatal() ? outages.latestNs() : Math.max(sealedNs, outages.latestNs());
        }
        if (sealedNs == Long.MAX_VALUE) {
            return;
        }
        Duration waited = Duration.ofNanos(clock.nowNs() - Math.max(sealedNs, postedNs));
        if (waited.compareTo(outages.haveBegun() ? Node.PEER_TIMEOUT : PROMPTLY) > 0) {
            throw new Violation(
                    call + " hangs on rank " + rank + ", " + waited.toMillis() + " ms after its fate was sealed");
        }
    }

    /** The same for a ballot that the rank has closed, which waits for no other rank. */
    void checkPatienceForResult(int rank, long closedNs) {
        Duration waited = Duration.ofNanos(
                clock.nowNs() - (outages.haveBegun() ? Math.max(closedNs, outages.latestNs()) : closedNs));
        if (waited.compareTo(outages.haveBegun() ? Node.PEER_TIMEOUT : PROMPTLY) > 0) {
            throw new Violation("rank " + rank + " has no result, " + waited.toMillis() + " ms after closing a ballot");
        }
    }

    boolean hasSeenAFault() {
        return stopped || outages.haveBegun() || !faultNsByRank.isEmpty() || !unreadable.isEmpty();
    }

    void checkSuccess(Call call, int rank, boolean direct) {
        if (call.rejection() != null) {
            throw new Violation(call + " is bad, but succeeded on rank " + rank);
        }
        if (call.recoverable()) {
            agreement.checkSuccess(call, rank);
        }
        if (direct) {
            trace.add(Event.SUCCEEDED_DIRECT);
        }
        if (direct && call.parts().getFirst().sharesBlocks()) {
            sharedBlocks.checkReads(call);
        }
        trace.add(Event.SUCCEEDED);
    }

    void checkFailure(Call call, int rank, Fault fault) {
        boolean peerLost = fault.kind() == Fault.Kind.PEER_LOST;
        boolean isTrue = peerLost
                ? stopped || namesFaultyMember(call, fault) || outages.isExplainedBy(fault.cause())
                : fault.kind() == call.rejection() && namesCulprit(call, fault);
        if (!isTrue) {
            throw new Violation(call + " failed on rank " + rank + " with the false cause " + fault);
        }
        trace.add(peerLost ? Event.PEER_LOST : Event.REJECTED);
    }

    /** For a session that ends before its rank has said goodbye. A client blames a broken lane on its own server. */
    void checkLoss(int rank, String cause) {
        if (outages.isExplainedBy(cause) || (cause.equals(FakeLane.BROKEN) && outages.isDown(serverOf(rank)))) {
            trace.add(Event.SERVER_LOST);
        } else if (unreadable.contains(rank) && (cause.contains("data lane") || cause.equals(FakeLane.BROKEN))) {
            trace.add(Event.UNREADABLE_RANK_LOST);
            onFaulty(rank);
        } else if (!stopped && !faultNsByRank.containsKey(rank)) {
            throw new Violation("rank " + rank + " did nothing wrong, but lost its session: " + cause);
        }
    }

    private boolean isPosted(Call call) {
        return postsByCall[call.number()] == call.parts().size();
    }

    private long firstFaultNs(Call call) {
        long firstNs = Long.MAX_VALUE;
        for (Map.Entry<Integer, Long> fault : faultNsByRank.entrySet()) {
            if (call.group().ranks().contains(fault.getKey())) {
                firstNs = Math.min(firstNs, fault.getValue());
            }
        }
        return firstNs;
    }

    /** Only a call that its hosts will redo is rejected without a search for the block whose sizes differ. */
    private static boolean namesCulprit(Call call, Fault fault) {
        return fault.cause().matches(".*rank " + call.culprit() + "\\b.*")
                || (call.recoverable() && fault.equals(Sizes.IMBALANCE));
    }

    private boolean namesFaultyMember(Call call, Fault fault) {
        return Stream.concat(faultNsByRank.keySet().stream(), unreadable.stream())
                .anyMatch(rank ->
                        call.group().ranks().contains(rank) && fault.cause().contains("rank " + rank + " "));
    }

    private int serverOf(int rank) {
        return scenario.serverByRank().get(rank);
    }
}
