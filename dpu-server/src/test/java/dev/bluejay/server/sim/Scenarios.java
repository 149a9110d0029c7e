package dev.bluejay.server.sim;

import dev.bluejay.protocol.Operation;
import dev.bluejay.server.sim.Call.Flaw;
import dev.bluejay.server.sim.Call.Group;
import dev.bluejay.server.sim.Scenario.Dpu;
import dev.bluejay.server.sim.Scenario.Mishap;
import dev.bluejay.server.sim.Trace.Strike;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes up scenarios. */
final class Scenarios {
    static final int MOST_RANKS = 12;

    private static final int KIB = 1 << 10;

    /** About how much data a scenario may move, which decides how long a seed takes. */
    private static final List<Integer> BUDGET_BYTES = List.of(64 * KIB, 512 * KIB, 1024 * KIB, 4096 * KIB);

    /** Mostly none; and one beyond each of a server's deadlines: lingering, the peer time-out, and a minute's wait. */
    private static final List<Integer> PAUSES_S = List.of(0, 0, 0, 0, 0, 0, 1, 7, 35, 70);

    private final Dice dice;

    Scenarios(Dice dice) {
        this.dice = dice;
    }

    Scenario forSeed(long seed) {
        return aimOf(seed).map(this::aimedAt).orElseGet(this::random);
    }

    /** Odd seeds take turns at the strikes, since chance alone would leave some of them out of a short range. */
    static Optional<Strike> aimOf(long seed) {
        return seed % 2 == 0
                ? Optional.empty()
                : Optional.of(Strike.ALL.get(Math.floorMod(seed / 2, Strike.ALL.size())));
    }

    /** So many faultless calls of mixed sizes, on three uneven servers. */
    Scenario longRun(int count) {
        List<Integer> serverByRank = List.of(0, 0, 1, 2, 2);
        List<Call> calls = calls(groups(serverByRank.size(), 3), count, 256 * KIB, 0, 50);
        List<Dpu> dpus = List.of(Dpu.plain(1024 * KIB, 1), Dpu.plain(512 * KIB, 2), Dpu.plain(2048 * KIB, 1));
        return new Scenario(dpus, serverByRank, calls, Scripts.forRanks(dice, serverByRank.size(), calls));
    }

    /** Plain alltoalls among all ranks. */
    static Scenario evenCalls(List<Integer> serverByRank, Dpu dpu, int count, int blockBytes) {
        return evenCalls(serverByRank, dpu, count, blockBytes, false);
    }

    static Scenario evenCalls(List<Integer> serverByRank, Dpu dpu, int count, int blockBytes, boolean direct) {
        return inOrder(serverByRank, dpu, Collections.nCopies(count, Operation.ALLTOALL), blockBytes, direct);
    }

    /** Plain calls among all ranks, which post them all before they wait for any. */
    static Scenario inOrder(
            List<Integer> serverByRank, Dpu dpu, List<Operation> operations, int blockBytes, boolean direct) {
        int ranks = serverByRank.size();
        Group world = new Group(0, IntStream.range(0, ranks).boxed().toList());
        List<Call> calls = IntStream.range(0, operations.size())
                .mapToObj(number -> Calls.even(number, world, operations.get(number), blockBytes, direct))
                .toList();
        List<Action> script = new ArrayList<>(List.of(new Action.Open(world)));
        calls.forEach(call -> script.add(new Action.Post(call)));
        List<Dpu> dpus = Collections.nCopies(Collections.max(serverByRank) + 1, dpu);
        return new Scenario(dpus, serverByRank, calls, Collections.nCopies(ranks, script));
    }

    /** Anything. Half of these have no fault at all. */
    private Scenario random() {
        int servers = dice.between(1, 6);
        List<Integer> serverByRank = placeRanks(servers);
        boolean faults = dice.oneIn(2);
        int count = dice.oneIn(20) ? dice.between(50, 200) : dice.between(1, 12);
        List<Group> groups = groups(serverByRank.size(), dice.below(6));
        List<Call> calls = calls(
                groups,
                count,
                dice.pick(BUDGET_BYTES) / count,
                faults && dice.oneIn(2) ? 4 : 0,
                dice.pick(List.of(0, 50, 50, 100)));
        return around(servers, serverByRank, calls).with(mishaps(faults ? dice.below(4) : 0));
    }

    /** A cluster in which all stages are likely to come about. Sometimes another mishap strikes too. */
    private Scenario aimedAt(Strike strike) {
        int servers = dice.between(3, 5);
        List<Integer> serverByRank = dice.permutation(dice.between(servers, 2 * servers)).stream()
                .map(place -> place % servers)
                .toList();
        Stage stage = strike.stage();
        List<Group> groups = groups(serverByRank.size(), 2);
        int flawOdds = stage == Stage.FAILED ? 1 : stage == Stage.RECALLING ? 2 : 0;
        int directPercent = stage.isDirect() ? 90 : stage.isStaged() ? 30 : 50;
        List<Call> calls = calls(groups, 10, dice.pick(BUDGET_BYTES) / 10, flawOdds, directPercent);
        List<Mishap> mishaps = new ArrayList<>(mishaps(dice.oneIn(5) ? 1 : 0));
        mishaps.add(new Mishap(strike.kind(), stage, stage == Stage.JOINING ? 0 : dice.scaled(1000)));
        return around(servers, serverByRank, calls).with(mishaps);
    }

    private Scenario around(int servers, List<Integer> serverByRank, List<Call> calls) {
        List<Dpu> dpus = IntStream.range(0, servers).mapToObj(_ -> dpu()).toList();
        return new Scenario(dpus, serverByRank, calls, Scripts.forRanks(dice, serverByRank.size(), calls))
                .withPausesS(PAUSES_S);
    }

    private Dpu dpu() {
        int stagingBytes = dice.oneIn(4) ? 64 * KIB : 64 * KIB + dice.scaled(32) * 60_001;
        // A server takes half of what can be pinned, and needs 64 KiB.
        boolean limited = stagingBytes > 128 * KIB && dice.oneIn(5);
        return new Dpu(
                stagingBytes,
                limited ? dice.between(128 * KIB, stagingBytes) : Integer.MAX_VALUE,
                dice.pick(List.of(0, 0, 0, 8 * KIB, 64 * KIB)),
                dice.between(1, 4));
    }

    private List<Integer> placeRanks(int servers) {
        if (dice.oneIn(3)) {
            int each = dice.between(1, Math.min(4, MOST_RANKS / servers));
            return IntStream.range(0, servers * each)
                    .mapToObj(rank -> rank / each)
                    .toList();
        }
        return IntStream.range(0, dice.between(1, MOST_RANKS))
                .mapToObj(_ -> dice.below(servers))
                .toList();
    }

    /** The world, and so many groups of any ranks in any order. */
    private List<Group> groups(int ranks, int others) {
        List<Group> groups = new ArrayList<>();
        groups.add(new Group(0, IntStream.range(0, ranks).boxed().toList()));
        for (int id = others; id > 0; id--) {
            groups.add(new Group(id, dice.permutation(ranks).subList(0, dice.between(1, ranks))));
        }
        return groups;
    }

    /** One call in {@code flawOdds} has a flaw, or none if that is 0. */
    private List<Call> calls(List<Group> groups, int count, int mostCallBytes, int flawOdds, int directPercent) {
        Calls maker = new Calls(dice, directPercent);
        List<Call> calls = new ArrayList<>();
        Map<Group, Call> persistent = new HashMap<>();
        for (int number = 0; number < count; number++) {
            Group group = dice.pick(groups);
            if (persistent.containsKey(group) && dice.oneIn(2)) {
                calls.add(persistent.get(group).startedAs(number));
                continue;
            }
            Flaw flaw = flawOdds > 0 && dice.oneIn(flawOdds) ? dice.pick(List.of(Flaw.values())) : Flaw.NONE;
            Call call = maker.random(number, group, mostCallBytes, flaw);
            if (dice.oneIn(5)) {
                call = call.startedAs(number);
                persistent.put(group, call);
            }
            calls.add(call);
        }
        return calls;
    }

    private List<Mishap> mishaps(int count) {
        return IntStream.range(0, count)
                .mapToObj(_ -> new Mishap(
                        dice.pick(List.of(Mishap.Kind.values())),
                        dice.oneIn(2) ? Stage.ADMITTED : dice.pick(List.of(Stage.values())),
                        dice.scaled(5000)))
                .toList();
    }
}
