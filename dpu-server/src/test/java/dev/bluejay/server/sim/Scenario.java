package dev.bluejay.server.sim;

import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.server.sim.Call.Group;
import java.util.List;
import java.util.stream.Stream;

/**
 * A cluster, what its ranks do, and what befalls them.
 *
 * @param dpus by server
 * @param scripts by rank
 * @param pausesS how long a host that computes may leave the cluster at a standstill
 */
record Scenario(
        List<Dpu> dpus,
        List<Integer> serverByRank,
        List<Call> calls,
        List<List<Action>> scripts,
        List<Integer> pausesS,
        List<Mishap> mishaps,
        Defect defect) {

    /**
     * What one server has.
     *
     * @param pinnableBytes the most that it can register
     * @param pieceBytes the size of the pieces in which it registers, or 0 for whole
     * @param lanes of each session
     */
    record Dpu(int stagingBytes, int pinnableBytes, int pieceBytes, int lanes) {
        static Dpu plain(int stagingBytes, int lanes) {
            return new Dpu(stagingBytes, Integer.MAX_VALUE, 0, lanes);
        }
    }

    /** After so many events, strikes a rank that is in the stage, or that rank's server. */
    record Mishap(Kind kind, Stage stage, int afterEvents) {
        enum Kind {
            KILL_RANK,
            BREAK_LANE,
            BREAK_DATA_LANE,
            EARLY_GOODBYE,
            BABBLE,
            STOP_RUN,
            KILL_SERVER,
            KILL_COORDINATOR,
            /** The server runs on and keeps its hosts, but nothing passes between it and the others. */
            CUT_OFF_SERVER,
            CUT_OFF_COORDINATOR,
            /** Nothing passes between the server and one other. */
            CUT_LINK
        }
    }

    /** One in which nothing goes wrong, and no host computes for long. */
    Scenario(List<Dpu> dpus, List<Integer> serverByRank, List<Call> calls, List<List<Action>> scripts) {
        this(dpus, serverByRank, calls, scripts, List.of(0), List.of(), Defect.NONE);
    }

    /** Every rank computes once it has come to the end of its script, with its last calls still open. */
    Scenario thenComputing() {
        List<List<Action>> longer = scripts.stream()
                .map(script -> Stream.concat(script.stream(), Stream.of(new Action.Compute()))
                        .toList())
                .toList();
        return new Scenario(dpus, serverByRank, calls, longer, pausesS, mishaps, defect);
    }

    Scenario withPausesS(List<Integer> others) {
        return new Scenario(dpus, serverByRank, calls, scripts, others, mishaps, defect);
    }

    Scenario with(List<Mishap> others) {
        return new Scenario(dpus, serverByRank, calls, scripts, pausesS, others, defect);
    }

    Scenario with(Defect other) {
        return new Scenario(dpus, serverByRank, calls, scripts, pausesS, mishaps, other);
    }

    int servers() {
        return dpus.size();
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
        return calls.size() + " calls, ranks on servers " + serverByRank + ", " + dpus + ", mishaps " + mishaps;
    }
}
