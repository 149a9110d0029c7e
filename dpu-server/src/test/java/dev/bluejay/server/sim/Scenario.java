package dev.bluejay.server.sim;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.sim.Call.Group;
import java.util.List;

/**
 * A cluster, what its ranks do, and what befalls them.
 *
 * @param stagingBytes by server
 * @param scripts by rank
 */
record Scenario(
        List<Integer> stagingBytes,
        List<Integer> serverByRank,
        List<Call> calls,
        List<List<Action>> scripts,
        List<Mishap> mishaps) {

    /** Strikes so many events after the rank has posted so many calls, which puts it in any state of any job. */
    record Mishap(Kind kind, int rank, int afterPosts, int afterEvents) {
        enum Kind {
            KILL,
            EARLY_GOODBYE,
            BABBLE,
            STOP_RUN
        }
    }

    int servers() {
        return stagingBytes.size();
    }

    int ranks() {
        return serverByRank.size();
    }

    List<Member> membersOf(Group group) {
        return group.ranks().stream()
                .map(rank -> new Member(rank, serverByRank.get(rank)))
                .toList();
    }

    /** How many requests its ranks post if nothing stops them. */
    int requests() {
        return calls.stream().mapToInt(call -> call.parts().size()).sum();
    }

    @Override
    public String toString() {
        return calls.size() + " calls, ranks on servers " + serverByRank + ", staging " + stagingBytes + ", mishaps "
                + mishaps;
    }
}
