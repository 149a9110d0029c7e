package dev.bluejay.server.sim;

import dev.bluejay.protocol.Fault;
import dev.bluejay.server.sim.Trace.Event;
import java.util.BitSet;

/** Knows what has gone wrong so far, and from that which outcomes are allowed. */
final class Oracle {
    private final Trace trace;
    private final BitSet faulty = new BitSet();
    private final int[] postsByCall;
    private boolean stopped;

    Oracle(int calls, Trace trace) {
        this.trace = trace;
        postsByCall = new int[calls];
    }

    void onPosted(Call call) {
        postsByCall[call.number()]++;
    }

    void onFaulty(int rank) {
        faulty.set(rank);
    }

    void onStopRequested() {
        stopped = true;
    }

    /** Whether the call must end well with no further help from any host. */
    boolean isDue(Call call) {
        return postsByCall[call.number()] == call.parts().size()
                && call.rejection() == null
                && !stopped
                && call.group().ranks().stream().noneMatch(faulty::get);
    }

    void checkSuccess(Call call, int rank) {
        if (call.rejection() != null) {
            throw new Violation(call + " is bad, but succeeded on rank " + rank);
        }
        trace.add(Event.SUCCEEDED);
    }

    void checkFailure(Call call, int rank, Fault fault) {
        boolean peerLost = fault.kind() == Fault.Kind.PEER_LOST;
        if (peerLost ? !stopped && !namesFaultyMember(call, fault) : fault.kind() != call.rejection()) {
            throw new Violation(call + " failed on rank " + rank + " with the false cause " + fault);
        }
        trace.add(peerLost ? Event.PEER_LOST : Event.REJECTED);
    }

    /** For a session that ends before its rank has said goodbye. */
    void checkLoss(int rank, String cause) {
        if (!stopped && !faulty.get(rank)) {
            throw new Violation("rank " + rank + " did nothing wrong, but lost its session: " + cause);
        }
    }

    private boolean namesFaultyMember(Call call, Fault fault) {
        return call.group().ranks().stream()
                .anyMatch(rank -> faulty.get(rank) && fault.cause().contains("rank " + rank + " "));
    }
}
