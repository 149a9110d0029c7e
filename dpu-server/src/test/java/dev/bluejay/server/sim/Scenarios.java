package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Call.Flaw;
import dev.bluejay.server.sim.Call.Group;
import dev.bluejay.server.sim.Scenario.Mishap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Makes up scenarios. */
final class Scenarios {
    private static final int KIB = 1 << 10;

    /** About how much data a scenario may move, which decides how long a seed takes. */
    private static final int BUDGET_BYTES = 4 << 20;

    private final Dice dice;

    Scenarios(Dice dice) {
        this.dice = dice;
    }

    /** Anything. Half of these have no fault at all. */
    Scenario random() {
        int servers = dice.between(1, 6);
        List<Integer> staging =
                IntStream.range(0, servers).mapToObj(_ -> stagingBytes()).toList();
        List<Integer> serverByRank = placeRanks(servers);
        int ranks = serverByRank.size();
        boolean faults = dice.oneIn(2);
        int count = dice.oneIn(20) ? dice.between(50, 200) : dice.between(1, 12);
        List<Call> calls = calls(groups(ranks), count, BUDGET_BYTES / count, faults && dice.oneIn(2));
        List<Mishap> mishaps = IntStream.range(0, faults ? dice.below(3) : 0)
                .mapToObj(_ -> mishap(dice.below(ranks), calls))
                .toList();
        return new Scenario(staging, serverByRank, calls, Scripts.forRanks(dice, ranks, calls), mishaps);
    }

    /** So many faultless calls of mixed sizes, on three uneven servers. */
    Scenario longRun(int count) {
        List<Integer> serverByRank = List.of(0, 0, 1, 2, 2);
        List<Call> calls = calls(groups(serverByRank.size()), count, 256 * KIB, false);
        List<Integer> staging = List.of(1024 * KIB, 512 * KIB, 2048 * KIB);
        return new Scenario(
                staging, serverByRank, calls, Scripts.forRanks(dice, serverByRank.size(), calls), List.of());
    }

    /** One plain alltoall among all ranks, which all compute once they have posted it. */
    static Scenario oneCall(List<Integer> serverByRank, int stagingBytes, int blockBytes) {
        int ranks = serverByRank.size();
        Group world = new Group(0, IntStream.range(0, ranks).boxed().toList());
        Call call = Calls.even(0, world, blockBytes);
        List<Action> script = List.of(new Action.Open(world), new Action.Post(call), new Action.Compute());
        List<Integer> staging = Collections.nCopies(Collections.max(serverByRank) + 1, stagingBytes);
        return new Scenario(staging, serverByRank, List.of(call), Collections.nCopies(ranks, script), List.of());
    }

    private int stagingBytes() {
        return dice.oneIn(4) ? 64 * KIB : 64 * KIB + dice.scaled(32) * 60_001;
    }

    private List<Integer> placeRanks(int servers) {
        if (dice.oneIn(3)) {
            int each = dice.between(1, Math.min(4, 12 / servers));
            return IntStream.range(0, servers * each)
                    .mapToObj(rank -> rank / each)
                    .toList();
        }
        return IntStream.range(0, dice.between(1, 12))
                .mapToObj(_ -> dice.below(servers))
                .toList();
    }

    /** The world, and some groups of any ranks in any order. */
    private List<Group> groups(int ranks) {
        List<Group> groups = new ArrayList<>();
        groups.add(new Group(0, IntStream.range(0, ranks).boxed().toList()));
        for (int id = dice.below(6); id > 0; id--) {
            groups.add(new Group(id, dice.permutation(ranks).subList(0, dice.between(1, ranks))));
        }
        return groups;
    }

    private List<Call> calls(List<Group> groups, int count, int mostCallBytes, boolean flaws) {
        Calls maker = new Calls(dice);
        List<Call> calls = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            Group group = dice.pick(groups);
            int blocks = group.ranks().size() * group.ranks().size();
            int mostBlockBytes = Math.min(mostCallBytes / blocks, Call.LARGEST_BLOCK_BYTES / 4);
            Flaw flaw = flaws && dice.oneIn(4) ? dice.pick(List.of(Flaw.values())) : Flaw.NONE;
            calls.add(maker.random(number, group, mostBlockBytes, flaw));
        }
        return calls;
    }

    private Mishap mishap(int rank, List<Call> calls) {
        int posts = (int) calls.stream()
                .filter(call -> call.group().ranks().contains(rank))
                .count();
        Mishap.Kind kind = dice.oneIn(3) ? Mishap.Kind.KILL : dice.pick(List.of(Mishap.Kind.values()));
        return new Mishap(kind, rank, dice.between(0, posts), dice.scaled(2000) - 1);
    }
}
