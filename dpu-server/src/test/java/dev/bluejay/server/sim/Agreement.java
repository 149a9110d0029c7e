package dev.bluejay.server.sim;

import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.sim.Trace.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Checks what hosts rely on to redo calls: that voters are told the same, and that success anywhere is whole. */
final class Agreement {
    private final Trace trace;
    private final Map<Long, List<Vote>> votesByBallot = new HashMap<>();
    private final Map<Long, BallotResult> resultByBallot = new HashMap<>();
    private final Set<Long> abandoned = new HashSet<>();

    /** By recoverable call and rank: whether that rank has its data, or had it when its request ended. */
    private final Map<Integer, Map<Integer, BooleanSupplier>> wholeness = new HashMap<>();

    Agreement(Trace trace) {
        this.trace = trace;
    }

    /** Neighbouring ballots fall to different servers, and the second number wraps. */
    Vote cast(Call call, int rank) {
        Vote vote = new Vote(ballotOf(call), call.parts().size(), List.of(1L << rank, Long.MAX_VALUE));
        votesByBallot.computeIfAbsent(vote.ballot(), _ -> new ArrayList<>()).add(vote);
        return vote;
    }

    static long ballotOf(Call call) {
        return ~call.number();
    }

    /** A voter has closed it, or will not be there for its result. */
    void onAbandoned(long ballot) {
        abandoned.add(ballot);
    }

    /** A mishap may end a voter's session before that voter knows. */
    void checkResult(BallotResult result, int rank, boolean mayHaveMishaps) {
        BallotResult first = resultByBallot.computeIfAbsent(result.ballot(), _ -> result);
        if (!first.equals(result)) {
            throw new Violation("rank " + rank + " was told " + result + ", but another " + first);
        }
        List<Vote> votes = votesByBallot.get(result.ballot());
        boolean isTrue = result.complete()
                ? votes.size() == votes.getFirst().voters()
                        && result.sums().equals(List.of(sum(votes, 0), sum(votes, 1)))
                : result.sums().isEmpty() && (mayHaveMishaps || abandoned.contains(result.ballot()));
        if (!isTrue) {
            throw new Violation("rank " + rank + " was told " + result + " of " + votes);
        }
        trace.add(result.complete() ? Event.BALLOT_COMPLETE : Event.BALLOT_CLOSED);
    }

    void track(Call call, int rank, BooleanSupplier hasAllData) {
        wholeness.computeIfAbsent(call.number(), _ -> new HashMap<>()).put(rank, hasAllData);
    }

    void checkSuccess(Call call, int rank) {
        Map<Integer, BooleanSupplier> byRank = wholeness.get(call.number());
        for (int member : call.group().ranks()) {
            if (!byRank.getOrDefault(member, () -> false).getAsBoolean()) {
                throw new Violation(call + " succeeded on rank " + rank + " while rank " + member + " lacks data");
            }
            byRank.put(member, () -> true);
        }
        trace.add(Event.SUCCEEDED_RECOVERABLE);
    }

    private static long sum(List<Vote> votes, int place) {
        return votes.stream().mapToLong(vote -> vote.numbers().get(place)).sum();
    }
}
