package dev.bluejay.cli.mpi;

import dev.bluejay.cli.shell.LaunchException;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;

/** Hydra's {@code -map-by} only orders the cores within a node. */
record HydraMapping(Arguments arguments) implements Mapping {
    private static final String PER_NODE = "ppn|perhost|grr";
    private static final String ROUND_ROBIN = "rr";
    private static final String ORDER = "order-nodes";

    @Override
    public boolean isChosen() {
        return arguments.has(PER_NODE + "|" + ROUND_ROBIN + "|" + ORDER);
    }

    @Override
    public boolean binds() {
        return arguments.values("bind-to|binding").anyMatch(unit -> !unit.equals("none"));
    }

    /** After the last host it begins again with the first. */
    @Override
    public boolean oversubscribes() {
        return true;
    }

    @Override
    public OptionalInt ranksPerNode() {
        return Arguments.count(arguments.values(PER_NODE));
    }

    @Override
    public List<Integer> deal(int ranks, List<Integer> slots) {
        if (arguments.has(ORDER)) {
            throw new LaunchException("-" + ORDER + Emulation.NEEDS_LINKS);
        }
        OptionalInt each = arguments.has(ROUND_ROBIN) ? OptionalInt.of(1) : ranksPerNode();
        return Turns.deal(
                ranks, each.isPresent() ? Collections.nCopies(slots.size(), each.getAsInt()) : slots, Turns.WHOLE_NODE);
    }

    @Override
    public List<String> withinOneNode() {
        return arguments.without(PER_NODE, 1).without(ROUND_ROBIN, 0).words();
    }
}
