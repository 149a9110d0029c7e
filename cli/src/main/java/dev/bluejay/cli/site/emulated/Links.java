package dev.bluejay.cli.site.emulated;

import static dev.bluejay.cli.units.Plural.count;

import dev.bluejay.cli.devices.TransportChoice;
import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.run.TransportSetup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.units.Link;
import dev.bluejay.transport.TransportKind.Trait;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The network of an emulated cluster.
 *
 * @param node what joins each node to the others
 * @param host what joins a node's hosts to its server, which then have a network namespace each
 * @param hostLinks how many of those a node has; with none, its hosts and server share memory
 */
public record Links(Link node, Link host, int hostLinks) {
    /** The host links' names, which are the same at both ends. */
    List<String> hostInterfaces() {
        return IntStream.range(0, hostLinks).mapToObj(number -> "host" + number).toList();
    }

    String describe() {
        return node + " links"
                + (hostLinks > 0 ? " and " + count(hostLinks, "host link") + " a node (" + host + ")" : "");
    }

    /** The servers will see other interfaces than the launcher does, so only they can check the names. */
    TransportSetup chooseTransport(TransportOptions asked) {
        if (hostLinks == 0) {
            return TransportSetup.of(
                    asked,
                    asked.namesWhereToListen()
                            ? TransportChoice.overSockets("--interface is given")
                            : TransportChoice.withinMachine("the nodes' namespaces have no RDMA address"));
        }
        TransportSetup setup = TransportSetup.of(
                asked.withDefaultInterfaces(hostInterfaces()),
                TransportChoice.overSockets("hosts come over a network"));
        if (!setup.choice().has(Trait.VIRTUAL_LINKS)) {
            throw new LaunchException(
                    "the transport " + setup.provider() + " cannot cross --host-link; use ofi, which is the default");
        }
        return setup;
    }
}
