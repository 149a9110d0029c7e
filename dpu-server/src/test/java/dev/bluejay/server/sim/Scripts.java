package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Call.Group;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Writes a rank's script. It posts its groups' calls in an order of its own, but waits for a call only once it has
 * posted all those with lower numbers. So the program is free of deadlock, and any hang is the servers'.
 */
final class Scripts {
    private final Dice dice;
    private final List<Call> unposted;
    private final List<Call> unawaited = new ArrayList<>();
    private final List<Call> voted = new ArrayList<>();
    private final List<Group> opened = new ArrayList<>();
    private final List<Action> script = new ArrayList<>();

    private Scripts(Dice dice, List<Call> calls) {
        this.dice = dice;
        unposted = new ArrayList<>(calls);
    }

    static List<List<Action>> forRanks(Dice dice, int ranks, List<Call> calls) {
        return IntStream.range(0, ranks)
                .mapToObj(rank -> calls.stream()
                        .filter(call -> call.group().ranks().contains(rank))
                        .toList())
                .map(own -> new Scripts(dice, own).write())
                .toList();
    }

    private List<Action> write() {
        int lookAhead = dice.pick(List.of(1, 4, 200));
        int mostOutstanding = dice.pick(List.of(0, 3, 200));
        boolean computes = dice.oneIn(3);
        while (!unposted.isEmpty()) {
            Group group = unposted.get(dice.below(Math.min(lookAhead, unposted.size())))
                    .group();
            postNextOf(mayPostNextOf(group) ? group : unposted.getFirst().group());
            if (computes && dice.oneIn(4)) {
                script.add(new Action.Compute());
            }
            awaitDownTo(mostOutstanding);
            if (!voted.isEmpty() && dice.oneIn(4)) {
                script.add(new Action.NeedResult(voted.removeFirst()));
            }
        }
        // Other ranks leave with votes unanswered.
        if (dice.oneIn(2)) {
            voted.forEach(call -> script.add(new Action.NeedResult(call)));
        }
        return script;
    }

    /** A persistent request starts again only after the wait for its last start. */
    private boolean mayPostNextOf(Group group) {
        return findOpenStart(unposted.get(indexOfNext(group)))
                .filter(start -> start.number() > unposted.getFirst().number())
                .isEmpty();
    }

    private Optional<Call> findOpenStart(Call next) {
        return unawaited.stream()
                .filter(call -> call.bufferNumber() == next.bufferNumber())
                .findFirst();
    }

    private void postNextOf(Group group) {
        if (!opened.contains(group)) {
            opened.add(group);
            script.add(new Action.Open(group));
        }
        int next = indexOfNext(group);
        Call call = unposted.remove(next);
        findOpenStart(call).ifPresent(start -> {
            unawaited.remove(start);
            script.add(new Action.Await(start));
        });
        if (call.recoverable() && !dice.oneIn(10)) {
            script.add(new Action.Vote(call));
            voted.add(call);
        }
        script.add(new Action.Post(call));
        unawaited.add(call);
        if (indexOfNext(group) < 0 && !dice.oneIn(3)) {
            script.add(new Action.Close(group));
        }
    }

    private void awaitDownTo(int outstanding) {
        unawaited.sort(Comparator.comparingInt(Call::number));
        while (unawaited.size() > outstanding
                && !unposted.isEmpty()
                && unawaited.getFirst().number() < unposted.getFirst().number()) {
            script.add(new Action.Await(unawaited.removeFirst()));
        }
    }

    private int indexOfNext(Group group) {
        return IntStream.range(0, unposted.size())
                .filter(index -> unposted.get(index).group().id() == group.id())
                .findFirst()
                .orElse(-1);
    }
}
