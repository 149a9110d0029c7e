package dev.bluejay.cli;

import dev.bluejay.cli.devices.Machine;
import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.HostList;
import dev.bluejay.cli.hostfile.MachineName;
import dev.bluejay.cli.mpi.Mapping;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.emulated.EmulatedCluster;
import dev.bluejay.cli.site.emulated.Links;
import dev.bluejay.cli.units.Link;
import dev.bluejay.cli.units.Plural;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe emulated nodes, and the network between them. */
final class EmulatedOptions {
    private static final int DEFAULT_NODES = 2;
    private static final Link UNSHAPED = new Link(0);

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "How many nodes to emulate on this machine, each with one server. Default: 2.")
    private @Nullable Integer nodes;

    @Option(
            names = "--link",
            paramLabel = "RATE",
            description = "Put each node in a network namespace behind a link such as 4gbit, 500mbit or unshaped,"
                    + " with hosts and servers on separate cores. Default: nodes share memory.")
    private @Nullable Link link;

    @Option(
            names = "--dpu-link",
            paramLabel = "RATE",
            description = "With --link, shape each node like a BlueField: its server has one port of this rate, to both"
                    + " its hosts and the other nodes. The transport is then ofi.")
    private @Nullable Link dpuLink;

    @Option(
            names = "--host-link",
            paramLabel = "RATE",
            description = "Also put each server in a namespace apart from its hosts, behind a link of this rate or"
                    + " unshaped. The transport is then ofi.")
    private @Nullable Link hostLink;

    @Option(
            names = "--host-links",
            paramLabel = "N",
            converter = Converters.LaneCount.class,
            description = "How many such links each node has, and the default for --lanes. Default: 1.")
    private @Nullable Integer hostLinkCount;

    /** Whether the hosts of {@code -H} are this machine, or options say that they are to be emulated. */
    boolean standsFor(List<Host> named) {
        return isThisMachine(named) || nodes != null || link != null || hostLink != null;
    }

    /** The parameters are as for {@link PlacementOptions#cluster}. */
    EmulatedCluster cluster(@Nullable Integer ranks, boolean measuring, Software software) {
        refuseHostsOf(software);
        Links links = links();
        Mapping mapping = software.mapping();
        if (measuring && mapping.binds()) {
            throw new LaunchException(
                    "--mpirun-args cannot bind ranks here, since hosts keep to their half of the cores");
        }
        List<Host> named = HostList.merge(software.namedHosts());
        OptionalInt stated = HostList.slotsOf(named);
        boolean namesNodes = !isThisMachine(named);
        int count = namesNodes ? named.size() : countNodes(ranks, measuring, stated, mapping);
        if (nodes != null && nodes != count) {
            throw new LaunchException("-H names " + Plural.count(count, "host") + ", but --nodes is " + nodes);
        }
        int all = ranks != null
                ? ranks
                : software.sections().isEmpty() ? count : Placements.countAll(count, stated, mapping);
        if (all > stated.orElse(all) && !mapping.oversubscribes()) {
            throw new LaunchException("-H gives slots for only " + stated.orElse(all) + " of " + all
                    + " ranks; give more, as in localhost:4, or --oversubscribe");
        }
        List<Integer> slots = namesNodes
                ? named.stream().map(host -> host.slots().orElseThrow()).toList()
                : chooseSlots(all, count, mapping);
        return new EmulatedCluster(all, slots, links, (measuring || links != null) && !mapping.binds(), software);
    }

    private int countNodes(@Nullable Integer ranks, boolean measuring, OptionalInt stated, Mapping mapping) {
        if (nodes != null) {
            return nodes;
        }
        if (ranks != null && mapping.ranksPerNode().isPresent()) {
            return Math.ceilDiv(ranks, mapping.ranksPerNode().getAsInt());
        }
        return measuring
                ? DEFAULT_NODES
                : Math.min(DEFAULT_NODES, ranks != null ? ranks : stated.orElse(DEFAULT_NODES));
    }

    private static List<Integer> chooseSlots(int ranks, int nodes, Mapping mapping) {
        if (mapping.ranksPerNode().isEmpty()) {
            return EmulatedCluster.evenSlots(ranks, nodes);
        }
        int each = mapping.ranksPerNode().getAsInt();
        if (ranks > (long) each * nodes && !mapping.oversubscribes()) {
            throw new LaunchException(Plural.count(nodes, "node") + " with " + Plural.count(each, "rank")
                    + " each cannot hold " + ranks + "; raise --nodes");
        }
        return Collections.nCopies(nodes, each);
    }

    /** mpirun would start ranks on real machines, far from their servers. */
    private static void refuseHostsOf(Software software) {
        software.arguments()
                .find("H|hosts?|f|(default-)?hostfile|machinefile|np?|c|app|configfile|rankfile|rf")
                .or(() -> software.arguments()
                        .values("map-?by")
                        .filter(policy -> policy.matches("(?i)(rankfile|seq)\\b.*"))
                        .map(policy -> "--map-by " + policy)
                        .findFirst())
                .or(() -> Optional.of("-H after a ':'").filter(_ -> software.hasHostsForEachProgram()))
                .ifPresent(option -> {
                    throw new LaunchException(option
                            + " cannot be passed to mpirun on emulated nodes, which -n, -H and --nodes describe");
                });
    }

    static boolean isLoopback(Host host) {
        return host.name().matches("localhost|127\\.0\\.0\\.1");
    }

    private static boolean isThisMachine(List<Host> named) {
        String own = Machine.name().toLowerCase(Locale.ROOT);
        return named.stream().allMatch(host -> isLoopback(host) || MachineName.match(host.name(), own));
    }

    private @Nullable Links links() {
        if (hostLinkCount != null && hostLink == null) {
            throw new LaunchException("--host-links needs --host-link, with a rate or unshaped");
        }
        if (dpuLink != null) {
            if (link == null) {
                throw new LaunchException("--dpu-link needs --link, with the rate between nodes or unshaped");
            }
            if (hostLink != null) {
                throw new LaunchException("--dpu-link and --host-link each join hosts to their server; give one");
            }
            return new Links.DpuPort(link, dpuLink);
        }
        if (hostLink != null) {
            return new Links.HostLinks(
                    link != null ? link : UNSHAPED, hostLink, hostLinkCount != null ? hostLinkCount : 1);
        }
        return link == null ? null : new Links.OneLink(link);
    }
}
