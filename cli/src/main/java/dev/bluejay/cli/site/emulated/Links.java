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

/** The network of an emulated cluster: what joins the nodes, and within each, its hosts to its server. */
public sealed interface Links {
    /** What joins each node to the others. */
    Link node();

    String describe();

    /** The servers will see other interfaces than the launcher does, so only they can check the names. */
    TransportSetup chooseTransport(TransportOptions asked);

    /** A node's hosts and server share memory, and its link. */
    record OneLink(Link node) implements Links {
        @Override
        public String describe() {
            return node + " links";
        }

        @Override
        public TransportSetup chooseTransport(TransportOptions asked) {
            return TransportSetup.of(
                    asked,
                    asked.namesWhereToListen()
                            ? TransportChoice.overSockets("--interface is given")
                            : TransportChoice.withinMachine("the nodes' namespaces have no RDMA address"));
        }
    }

    /** So many links join a node's hosts to its server. Each side has a link of its own to the other nodes. */
    record HostLinks(Link node, Link host, int links) implements Links {
        /** The links' names, which are the same at both ends. */
        List<String> interfaces() {
            return IntStream.range(0, links).mapToObj(number -> "host" + number).toList();
        }

        @Override
        public String describe() {
            return node + " links and " + count(links, "host link") + " a node (" + host + ")";
        }

        @Override
        public TransportSetup chooseTransport(TransportOptions asked) {
            return across("--host-link", interfaces(), asked);
        }
    }

    /** As on a BlueField, all that a server sends or receives crosses one port of its node's switch. */
    record DpuPort(Link node, Link dpu) implements Links {
        @Override
        public String describe() {
            return node + " links and " + dpu + " DPU ports";
        }

        @Override
        public TransportSetup chooseTransport(TransportOptions asked) {
            return across("--dpu-link", List.of(Network.INTERFACE), asked);
        }
    }

    private static TransportSetup across(String option, List<String> interfaces, TransportOptions asked) {
        TransportSetup setup = TransportSetup.of(
                asked.withDefaultInterfaces(interfaces), TransportChoice.overSockets("hosts come over a network"));
        if (!setup.choice().has(Trait.VIRTUAL_LINKS)) {
            throw new LaunchException("the transport " + setup.provider() + " cannot cross " + option
                    + "; use ofi, which is the default");
        }
        return setup;
    }
}
