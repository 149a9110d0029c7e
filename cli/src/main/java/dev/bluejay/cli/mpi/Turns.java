package dev.bluejay.cli.mpi;

import java.util.ArrayList;
import java.util.List;

/** Deals ranks out to nodes that take turns. */
final class Turns {
    /** Each node is filled before the next. */
    static final int WHOLE_NODE = Integer.MAX_VALUE;

    private Turns() {}

    /** Returns each rank's node. A full node is passed over until all are full, and then all begin again. */
    static List<Integer> deal(int ranks, List<Integer> slots, int ranksPerTurn) {
        List<Integer> round = new ArrayList<>();
        int most = slots.stream().mapToInt(Integer::intValue).max().orElseThrow();
        for (long dealt = 0; dealt < most && round.size() < ranks; dealt += ranksPerTurn) {
            for (int node = 0; node < slots.size(); node++) {
                for (long slot = dealt; slot < Math.min(dealt + ranksPerTurn, slots.get(node)); slot++) {
                    round.add(node);
                }
            }
        }
        List<Integer> nodes = new ArrayList<>();
        while (nodes.size() < ranks) {
            nodes.add(round.get(nodes.size() % round.size()));
        }
        return nodes;
    }
}
