package dev.bluejay.cli;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.emulated.HostLinks;
import dev.bluejay.cli.units.Link;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that put a network between emulated nodes, and between their hosts and servers. */
final class EmulatedOptions {
    private static final Link UNSHAPED = new Link(0);

    @Option(
            names = "--link",
            paramLabel = "RATE",
            converter = Converters.LinkRate.class,
            description = "Put each node in a network namespace behind a link such as 4gbit, 500mbit or unshaped,"
                    + " with hosts and servers on separate cores. Default: nodes share memory.")
    private @Nullable Link link;

    @Option(
            names = "--host-link",
            paramLabel = "RATE",
            converter = Converters.LinkRate.class,
            description = "Also put each server in a namespace apart from its hosts, behind a link of this rate or"
                    + " unshaped. The transport is then ofi.")
    private @Nullable Link hostLink;

    @Option(
            names = "--host-links",
            paramLabel = "N",
            converter = Converters.LaneCount.class,
            description = "How many such links each node has, and the default for --lanes. Default: 1.")
    private @Nullable Integer hostLinkCount;

    @Nullable
    Link link() {
        return link == null && hostLink != null ? UNSHAPED : link;
    }

    @Nullable
    HostLinks hostLinks() {
        if (hostLink == null && hostLinkCount != null) {
            throw new LaunchException("--host-links needs --host-link, with a rate or unshaped");
        }
        return hostLink == null ? null : new HostLinks(hostLink, hostLinkCount != null ? hostLinkCount : 1);
    }
}
