package dev.bluejay.cli.mpi;

import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A policy is what {@code --map-by} takes, such as {@code ppr:2:node:PE=4}. */
record OpenMpiMapping(Arguments arguments, Map<String, String> environment) implements Mapping {
    private static final String MAP_BY = "map-?by";
    private static final String RANK_BY = "rank-?by";
    private static final String BY_NODE = "by-?node";
    private static final String PER_NODE = "N|npernode";
    private static final String ONE_PER_NODE = "pernode";

    /** What these give a node depends on its sockets, or on a file. */
    private static final String BY_OTHER_MEANS = "n?persocket|ppr|rankfile|rf";

    private static final String PARAMETERS = "(rmaps_.*(mapping|ranking|rank_file).*|(map|rank)_?by)";

    /** The start of the policies that say no more than how many ranks a node takes in its turn. */
    private static final String NODE_POLICY = "(?i)^(?:node|ppr:([1-9][0-9]{0,5}):node)(?=:|$)";

    private static final String ACROSS_NODES = "(?i)(node|ppr|seq|rankfile|(.*[:,])?span)\\b.*";

    @Override
    public boolean isChosen() {
        return arguments.has(String.join("|", MAP_BY, RANK_BY, BY_NODE, PER_NODE, ONE_PER_NODE, BY_OTHER_MEANS))
                || arguments.has("by-?(slot|core)")
                || settings(PARAMETERS).findAny().isPresent();
    }

    @Override
    public boolean binds() {
        return units().anyMatch(unit -> !unit.equalsIgnoreCase("none"))
                || arguments.has("bind-to-(core|socket)|cpu-(set|list)|cpus-per-(proc|rank)|rankfile|rf")
                || arguments.values(MAP_BY).anyMatch(policy -> policy.matches("(?i)rankfile.*|.*\\bpe(-list)?=.*"));
    }

    /** Whether the binding is the user's, even if it is none. */
    boolean choosesBinding() {
        return binds() || units().findAny().isPresent();
    }

    @Override
    public boolean oversubscribes() {
        return arguments.has("oversubscribe")
                || settings("rmaps_base_oversubscribe").anyMatch(value -> value.matches("(?i)1|true|yes"))
                || Stream.concat(arguments.values(MAP_BY), settings(PARAMETERS))
                        .anyMatch(policy -> policy.matches("(?i).*[:,]oversubscribe.*"));
    }

    @Override
    public OptionalInt ranksPerNode() {
        Stream<String> ofPolicies = arguments.values(MAP_BY).map(policy -> policy.replaceAll(NODE_POLICY + ".*", "$1"));
        return arguments.has(ONE_PER_NODE)
                ? OptionalInt.of(1)
                : Arguments.count(Stream.concat(arguments.values(PER_NODE), ofPolicies));
    }

    @Override
    public boolean hidesCount() {
        return ranksPerNode().isEmpty()
                && (arguments.has(BY_OTHER_MEANS + "|cpus-per-(proc|rank)")
                        || Stream.concat(arguments.values(MAP_BY), settings(PARAMETERS))
                                .anyMatch(policy -> policy.matches("(?i)(ppr|seq|rankfile)\\b.*|.*\\bpe=.*")));
    }

    @Override
    public List<Integer> deal(int ranks, List<Integer> slots) {
        boolean byNode =
                arguments.has(BY_NODE) || arguments.values(MAP_BY).anyMatch(policy -> policy.matches("(?i)node(:.*)?"));
        findWhatNeedsNodes(byNode).ifPresent(option -> {
            throw new LaunchException(option + Emulation.NEEDS_LINKS);
        });
        if (ranksPerNode().isPresent()) {
            return Turns.deal(
                    ranks, Collections.nCopies(slots.size(), ranksPerNode().getAsInt()), Turns.WHOLE_NODE);
        }
        // Ranks beyond the slots are shared out evenly.
        int extra =
                Math.max(0, ranks - slots.stream().mapToInt(Integer::intValue).sum());
        List<Integer> shares = IntStream.range(0, slots.size())
                .mapToObj(node -> slots.get(node) + Placement.evenShare(extra, slots.size(), node))
                .toList();
        return Turns.deal(ranks, shares, byNode ? 1 : Turns.WHOLE_NODE);
    }

    @Override
    public List<String> withinOneNode() {
        return Shell.concat(
                arguments
                        .without(MAP_BY + "|" + PER_NODE, 1)
                        .without(BY_NODE + "|" + ONE_PER_NODE, 0)
                        .words(),
                arguments
                        .values(MAP_BY)
                        .flatMap(policy -> Stream.of("--map-by", policy.replaceFirst(NODE_POLICY, "slot")))
                        .toList());
    }

    private Optional<String> findWhatNeedsNodes(boolean byNode) {
        return Stream.of(
                        arguments.find(BY_OTHER_MEANS).stream(),
                        arguments
                                .values(MAP_BY)
                                .filter(policy ->
                                        policy.replaceFirst(NODE_POLICY, "slot").matches(ACROSS_NODES))
                                .map(policy -> "--map-by " + policy),
                        arguments
                                .values(RANK_BY)
                                .filter(order -> byNode ? !order.equals("node") : order.matches(ACROSS_NODES))
                                .map(order -> "--rank-by " + order),
                        arguments
                                .parameters(PARAMETERS)
                                .filter(policy -> policy.matches(ACROSS_NODES))
                                .map(policy -> "the mapping " + policy + " of --mca"))
                .flatMap(options -> options)
                .findFirst();
    }

    private Stream<String> units() {
        return Stream.concat(arguments.values("bind-?to"), arguments.parameters("hwloc_.*binding_policy|bind_?to"));
    }

    private Stream<String> settings(String names) {
        return Stream.concat(
                arguments.parameters(names),
                environment.entrySet().stream()
                        .filter(variable -> variable.getKey().matches(".*_MCA_" + names))
                        .map(Map.Entry::getValue));
    }
}
