package dev.bluejay.cli.launch;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.units.Link;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One network namespace for each node, each with a link to a bridge in a further one, where mpirun runs. A node's hosts
 * and server share its link, as they share a DPU's port. No route leads out.
 */
final class Namespaces implements Network {
    /** From the range set aside for benchmarks. */
    private static final String SUBNET = "198.18.0.";

    private static final int MOST_NODES = 253;
    private static final int BRIDGE_ADDRESS = 254;

    /** The machine's own choice may be BBR, whose pacing suits long paths and costs a timer for each packet. */
    private static final String CUBIC = "ip route replace " + SUBNET + "0/24 dev eth0 congctl cubic || true; ";

    /** A switch should take none of the nodes' time. The setting exists only where the kernel filters bridges at all. */
    private static final String NO_FILTERING = "echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables || true";

    private final Namespace hub = Namespace.create("switch");
    private final List<Namespace> nodes = new ArrayList<>();
    private final Path agent;

    Namespaces(int count, Link link, RunFolder folder) {
        try {
            if (count > MOST_NODES) {
                throw new LaunchException("--link joins at most " + MOST_NODES + " nodes, not " + count);
            }
            hub.run("ip link add eth0 mtu 9000 type bridge; " + bringUp(BRIDGE_ADDRESS) + NO_FILTERING);
            for (int node = 0; node < count; node++) {
                nodes.add(hub.createSibling("node" + node));
                plugIn(node, link);
            }
            agent = folder.write("agent.sh", agentScript());
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public List<String> mpirun(String mpirun, List<Integer> processesByNode) {
        String hosts = IntStream.range(0, nodes.size())
                .filter(node -> processesByNode.get(node) > 0)
                .mapToObj(node -> addressOf(node) + ":" + processesByNode.get(node))
                .collect(joining(","));
        List<String> command = new ArrayList<>(hub.enter());
        command.addAll(List.of(mpirun, "--host", hosts, "--map-by", "slot"));
        return command;
    }

    @Override
    public Map<String, String> parameters() {
        return Map.of(
                "btl_tcp_if_include", "eth0",
                "oob_tcp_if_include", "eth0",
                "plm", "rsh",
                "plm_rsh_agent", "/bin/sh " + agent,
                "plm_rsh_no_tree_spawn", "1",
                // Daemons that stay mpirun's children can be found, and ended, with it.
                "orte_leave_session_attached", "1");
    }

    @Override
    public void close() {
        nodes.forEach(Namespace::close);
        hub.close();
    }

    private void plugIn(int node, Link link) {
        String port = "port" + node;
        hub.run("ip link add " + port + " mtu 9000 type veth peer name eth0 mtu 9000 netns "
                + nodes.get(node).pid() + "; ip link set " + port + " master eth0 up");
        nodes.get(node).run(bringUp(node + 1) + CUBIC + shape(link));
    }

    /** What mpirun calls in place of ssh, with a node's address and a command. */
    private String agentScript() {
        return IntStream.range(0, nodes.size())
                .mapToObj(node -> addressOf(node) + ") exec "
                        + RankScript.quote(nodes.get(node).enterFromSibling()) + " /bin/sh -c \"$*\" ;;\n")
                .collect(joining("", "node=$1\nshift\ncase $node in\n", "esac\nexit 1\n"));
    }

    private static String addressOf(int node) {
        return SUBNET + (node + 1);
    }

    private static String bringUp(int address) {
        return "ip address add " + SUBNET + address + "/24 dev eth0; ip link set eth0 up; ";
    }

    /** Limits what a node sends. In an alltoall, that limits what it receives too. */
    private static String shape(Link link) {
        return link.isShaped()
                ? "tc qdisc add dev eth0 root tbf rate " + link.bitsPerSecond() + "bit burst 256k latency 20ms"
                : "";
    }
}
