package dev.bluejay.cli.site.emulated;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.hostfile.Placement;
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
 * One network namespace for each node, each with a link to a bridge in a further one, where mpirun runs. A node's hosts
 * and server share its link, as they share a DPU's port. No route leads out.
 *
 * <p>With host links, the server has a namespace and a link to the bridge of its own, so that MPI stays off them.
 */
final class Network {
    /** Each namespace's link to the bridge, and the bridge itself. */
    static final String INTERFACE = "eth0";

    /** All addresses are from 198.18.0.0/15, the range set aside for benchmarks. */
    private static final String BRIDGED_SUBNET = "198.18.0.0/23";

    private static final int MOST_NODES = 253;
    private static final String BRIDGE_ADDRESS = "198.18.0.254/23";

    /**
     * A switch should take none of the nodes' time. The setting exists only where the kernel filters bridges at all.
     */
    private static final String NO_FILTERING = "echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables || true";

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
        bridge.run("ip link add " + INTERFACE + " mtu 9000 type bridge; " + bringUp(INTERFACE, BRIDGE_ADDRESS)
                + NO_FILTERING);
        for (int node = 0; node < nodes; node++) {
            Namespace hosts = plugIn("node" + node, addressOf(Role.HOSTS, node));
            if (links.hostLinks() > 0) {
                join(node, hosts, plugIn("dpu" + node, addressOf(Role.SERVERS, node)));
            }
        }
        agent = folder.write("agent.sh", agentScript());
    }

    /** The start of an mpirun command that deals so many processes out to the nodes, in order. */
    List<String> mpirun(String mpirun, Role role, int processes) {
        String hosts = IntStream.range(0, Math.min(nodes, processes))
                .mapToObj(node -> addressOf(role, node) + ":" + Placement.evenShare(processes, nodes, node))
                .collect(joining(","));
        return Shell.concat(bridge.enter(), List.of(mpirun, "--host", hosts, "--map-by", "slot"));
    }

    /** The Open MPI parameters with which mpirun starts its daemons in the namespaces. */
    Map<String, String> launchParameters() {
        return Map.of(
                "plm", "rsh",
                "plm_rsh_agent", "/bin/sh " + agent,
                "plm_rsh_no_tree_spawn", "1",
                // Daemons that stay mpirun's children can be found, and ended, with it.
                "orte_leave_session_attached", "1");
    }

    /** Only what the namespace sends is limited. In an alltoall, that limits what it receives too. */
    private Namespace plugIn(String name, String address) {
        Namespace namespace = cleanup.start(() -> bridge.createSibling(name));
        byAddress.put(address, namespace);
        bridge.run(cable(name, INTERFACE, namespace) + "ip link set " + name + " master " + INTERFACE + " up");
        namespace.run(bringUp(INTERFACE, address + "/23") + tune(INTERFACE, BRIDGED_SUBNET, links.node()));
        return namespace;
    }

    /** Each link is a subnet of four addresses, so that an address decides which link is taken. */
    private void join(int node, Namespace hosts, Namespace server) {
        String network = "198.19." + node + ".";
        int subnet = 0;
        for (String name : links.hostInterfaces()) {
            String tuning = tune(name, network + subnet + "/30", links.host());
            hosts.run(cable(name, name, server) + bringUp(name, network + (subnet + 1) + "/30") + tuning);
            server.run(bringUp(name, network + (subnet + 2) + "/30") + tuning);
            subnet += 4;
        }
    }

    /** What mpirun calls in place of ssh, with a namespace's address and a command. */
    private String agentScript() {
        return byAddress.entrySet().stream()
                .map(namespace -> namespace.getKey() + ") exec "
                        + Shell.quote(namespace.getValue().enterFromSibling()) + " /bin/sh -c \"$*\" ;;\n")
                .collect(joining("", "node=$1\nshift\ncase $node in\n", "esac\nexit 1\n"));
    }

    private String addressOf(Role role, int node) {
        return (links.hostLinks() > 0 && role == Role.SERVERS ? "198.18.1." : "198.18.0.") + (node + 1);
    }

    private static String cable(String nearEnd, String farEnd, Namespace far) {
        return "ip link add " + nearEnd + " mtu 9000 type veth peer name " + farEnd + " mtu 9000 netns " + far.pid()
                + "; ";
    }

    private static String bringUp(String device, String address) {
        return "ip address add " + address + " dev " + device + "; ip link set " + device + " up; ";
    }

    private static String tune(String device, String subnet, Link link) {
        // The machine's own choice may be BBR, whose pacing suits long paths and costs a timer for each packet.
        String cubic = "ip route replace " + subnet + " dev " + device + " congctl cubic || true; ";
        String limit = "tc qdisc add dev " + device + " root tbf rate " + link.bitsPerSecond() + "bit burst 256k";
        return link.isShaped() ? cubic + limit + " latency 20ms" : cubic;
    }
}
