package dev.bluejay.cli.site.emulated;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.mpi.Emulation;
import dev.bluejay.cli.mpi.Slots;
import dev.bluejay.cli.run.RunFolder;
import dev.bluejay.cli.shell.Cleanup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Role;
import dev.bluejay.cli.units.Link;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The nodes' network namespaces, and a further one with the bridge that joins them, where mpirun runs. No route leads
 * out.
 */
final class Network {
    /** Each namespace's link to the bridge, and the bridge itself. */
    static final String INTERFACE = "eth0";

    /** With a node's number, the host name that its ranks see. */
    static final String NODE_NAME = "node";

    /** All addresses are from 198.18.0.0/15, the range set aside for benchmarks. */
    private static final String BRIDGED_SUBNET = "198.18.0.0/23";

    private static final int MOST_NODES = 253;
    private static final String BRIDGE_ADDRESS = "198.18.0.254";

    /**
     * A switch should take none of the nodes' time. The setting exists only where the kernel filters bridges at all.
     */
    private static final String NO_FILTERING = "echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables || true; ";

    private static final String BURST = "256k";

    /** One large TCP segment. A DPU's port is meant to be the bottleneck, at rates at which more would last for long. */
    private static final String SWITCH_BURST = "64k";

    private final int nodes;
    private final Links links;
    private final Cleanup cleanup;
    private final Namespace bridge;
    private final Map<String, Namespace> byAddress = new LinkedHashMap<>();
    private final Path agent;

    /** The clean-up owns the namespaces. */
    Network(int nodes, Links links, RunFolder folder, Cleanup cleanup) {
        if (nodes > MOST_NODES) {
            throw new LaunchException("--link joins at most " + MOST_NODES + " nodes, not " + nodes);
        }
        this.nodes = nodes;
        this.links = links;
        this.cleanup = cleanup;
        bridge = cleanup.start(() -> Namespace.create("switch"));
        bridge.run(addBridge() + "ip address add " + BRIDGE_ADDRESS + "/23 dev " + INTERFACE);
        for (int node = 0; node < nodes; node++) {
            switch (links) {
                case Links.OneLink _ -> plugIn(Role.HOSTS, node);
                case Links.HostLinks hostLinks ->
                    join(node, plugIn(Role.HOSTS, node), plugIn(Role.SERVERS, node), hostLinks);
                case Links.DpuPort port -> addCard(node, port.dpu());
            }
        }
        agent = folder.write("agent.sh", agentScript());
    }

    /** What to put before mpirun. */
    List<String> enter() {
        return bridge.enter();
    }

    /** The nodes that have slots, by their addresses. */
    List<Slots> name(Role role, List<Integer> slots) {
        return IntStream.range(0, nodes)
                .mapToObj(node -> new Slots(addressOf(role, node), slots.get(node)))
                .filter(node -> node.count() > 0)
                .toList();
    }

    Emulation.Bridge bridge() {
        return new Emulation.Bridge(INTERFACE, BRIDGE_ADDRESS, agent);
    }

    /** Only what the namespace sends is limited. In an alltoall, that limits what it receives too. */
    private Namespace plugIn(Role role, int node) {
        return attach(role, node, bridge, nameOf(role, node), limit(INTERFACE, links.node(), BURST));
    }

    /** Gives a node a BlueField's switch, with a port each for the wire, the hosts and the server. */
    private void addCard(int node, Link dpu) {
        String name = "card" + node;
        Namespace card = cleanup.start(() -> bridge.createSibling(name));
        bridge.run(cable(name, "wire", card) + bridgePort(name) + limit(name, links.node(), SWITCH_BURST));
        card.run(addBridge() + bridgePort("wire") + limit("wire", links.node(), SWITCH_BURST));
        attach(Role.HOSTS, node, card, "host", "");
        attach(Role.SERVERS, node, card, "dpu", limit(INTERFACE, dpu, SWITCH_BURST));
        card.run(limit("dpu", dpu, SWITCH_BURST));
    }

    /** Makes the namespace of a node's hosts or server, on a new port of the bridge in another. */
    private Namespace attach(Role role, int node, Namespace bridged, String port, String shaping) {
        Namespace namespace = cleanup.start(() -> bridge.createSibling(nameOf(role, node)));
        byAddress.put(addressOf(role, node), namespace);
        bridged.run(cable(port, INTERFACE, namespace) + bridgePort(port));
        namespace.run(
                bringUp(INTERFACE, addressOf(role, node) + "/23") + useCubic(INTERFACE, BRIDGED_SUBNET) + shaping);
        return namespace;
    }

    /** Each link is a subnet of four addresses, so that an address decides which link is taken. */
    private void join(int node, Namespace hosts, Namespace server, Links.HostLinks hostLinks) {
        String network = "198.19." + node + ".";
        int subnet = 0;
        for (String name : hostLinks.interfaces()) {
            String tuning = useCubic(name, network + subnet + "/30") + limit(name, hostLinks.host(), BURST);
            hosts.run(cable(name, name, server) + bringUp(name, network + (subnet + 1) + "/30") + tuning);
            server.run(bringUp(name, network + (subnet + 2) + "/30") + tuning);
            subnet += 4;
        }
    }

    /** What mpirun calls in place of ssh, with any options, a namespace's address and a command. */
    private String agentScript() {
        return byAddress.entrySet().stream()
                .map(namespace -> namespace.getKey() + ") exec "
                        + Shell.quote(namespace.getValue().enterFromSibling()) + " /bin/sh -c \"$*\" ;;\n")
                .collect(joining(
                        "",
                        "while [ \"${1#-}\" != \"$1\" ]; do shift; done\nnode=$1\nshift\ncase $node in\n",
                        "esac\nexit 1\n"));
    }

    private String addressOf(Role role, int node) {
        return (role == Role.SERVERS && !(links instanceof Links.OneLink) ? "198.18.1." : "198.18.0.") + (node + 1);
    }

    private static String nameOf(Role role, int node) {
        return (role == Role.HOSTS ? NODE_NAME : "dpu") + node;
    }

    private static String addBridge() {
        return "ip link add " + INTERFACE + " mtu 9000 type bridge; ip link set " + INTERFACE + " up; " + NO_FILTERING;
    }

    private static String bridgePort(String device) {
        return "ip link set dev " + device + " master " + INTERFACE + " up; ";
    }

    private static String cable(String nearEnd, String farEnd, Namespace far) {
        return "ip link add name " + nearEnd + " mtu 9000 type veth peer name " + farEnd + " mtu 9000 netns "
                + far.pid() + "; ";
    }

    private static String bringUp(String device, String address) {
        return "ip address add " + address + " dev " + device + "; ip link set " + device + " up; ";
    }

    /** The machine's own choice may be BBR, whose pacing suits long paths and costs a timer for each packet. */
    private static String useCubic(String device, String subnet) {
        return "ip route replace " + subnet + " dev " + device + " congctl cubic || true; ";
    }

    /** Limits what a device sends. */
    private static String limit(String device, Link link, String burst) {
        String rate = "rate " + link.bitsPerSecond() + "bit burst " + burst + " latency 20ms; ";
        return link.isShaped() ? "tc qdisc add dev " + device + " root tbf " + rate : "";
    }
}
