package dev.bluejay.server.sim;

import dev.bluejay.protocol.HostMessage.CloseBallot;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import java.util.HashSet;
import java.util.Set;

/** A host's votes that have yet to be answered. */
final class HostVotes {
    private final int rank;
    private final HostSession session;
    private final Oracle oracle;
    private final Clock clock;
    private final Set<Long> unanswered = new HashSet<>();

    /** The ballot whose result the host is waiting for, if any. */
    private Long closed;

    private long closedNs;

    HostVotes(int rank, HostSession session, Oracle oracle, Clock clock) {
        this.rank = rank;
        this.session = session;
        this.oracle = oracle;
        this.clock = clock;
    }

    boolean isEmpty() {
        return unanswered.isEmpty();
    }

    void vote(Call call) {
        unanswered.add(Agreement.ballotOf(call));
        session.send(oracle.agreement.cast(call, rank));
    }

    /** Returns whether the result has come, and closes the ballot if not. */
    boolean tryTakeResult(Call call) {
        long ballot = Agreement.ballotOf(call);
        if (!unanswered.contains(ballot)) {
            closed = null;
            return true;
        }
        if (closed == null) {
            closed = ballot;
            closedNs = clock.nowNs();
            oracle.agreement.onAbandoned(ballot);
            session.send(new CloseBallot(ballot));
        }
        return false;
    }

    void onResult(BallotResult result) {
        if (!unanswered.remove(result.ballot())) {
            throw new Violation("rank " + rank + " has no vote that awaits " + result);
        }
        oracle.agreement.checkResult(result, rank, oracle.hasSeenAFault());
    }

    void checkPatience() {
        if (closed != null) {
            oracle.checkPatienceForResult(rank, closedNs);
        }
    }

    void abandon() {
        unanswered.forEach(oracle.agreement::onAbandoned);
    }
}
