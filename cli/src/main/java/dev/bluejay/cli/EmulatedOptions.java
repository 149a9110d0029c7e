package dev.bluejay.cli;

import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.emulated.EmulatedCluster;
import dev.bluejay.cli.site.emulated.Links;
import dev.bluejay.cli.units.Link;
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

    /** The parameters are as for {@link PlacementOptions#cluster}. */
    EmulatedCluster cluster(@Nullable Integer ranks, boolean measuring, Software software) {
        int count = nodes != null ? nodes : measuring || ranks == null ? DEFAULT_NODES : Math.min(DEFAULT_NODES, ranks);
        Links links = links();
        return new EmulatedCluster(ranks != null ? ranks : count, count, links, measuring || links != null, software);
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
