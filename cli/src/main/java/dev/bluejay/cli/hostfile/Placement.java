package dev.bluejay.cli.hostfile;

import dev.bluejay.protocol.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The nodes of a run on real machines, in the order in which mpirun fills them. */
public record Placement(List<Node> nodes) {
    /**
     * A host with its DPU.
     *
     * @param slots how many ranks mpirun may put here
     * @param ranks how many it does put here, unless it is told another mapping
     */
    public record Node(Host host, Dpu dpu, int slots, int ranks) {
        public boolean isOneMachine() {
            return MachineName.match(host.name(), dpu.name());
        }
    }

    /**
     * Fills the hosts' slots in order. If no host has any stated, the ranks are dealt out as evenly as they go.
     *
     * @param remapped whether mpirun has been told a mapping, so that any host may get ranks
     */
    public static Placement deal(int ranks, List<Host> hosts, Pairing pairing, boolean remapped) {
        if (ranks > Limits.RANKS) {
            throw new HostfileException("-n " + ranks, "that is more than the limit of " + Limits.RANKS + " ranks");
        }
        boolean evenly = hosts.stream().allMatch(host -> host.slots().isEmpty());
        List<Node> nodes = new ArrayList<>();
        int left = ranks;
        for (int i = 0; i < hosts.size(); i++) {
            Host host = hosts.get(i);
            Dpu dpu = pairing.dpuOf(host);
            int slots = evenly ? evenShare(ranks, hosts.size(), i) : host.slotsOrOne();
            int share = Math.min(slots, left);
            left -= share;
            if (remapped ? evenly || slots > 0 : share > 0) {
                nodes.add(new Node(host, dpu, !remapped ? share : Math.max(1, slots), share));
            }
        }
        if (left > 0) {
            throw new HostfileException(
                    "-n " + ranks,
                    "the hosts have slots for only " + (ranks - left) + "; give them more, as in slots=4");
        }
        return new Placement(nodes);
    }

    /** How many ranks a node gets if they are dealt out evenly. The larger shares come first, as the clients expect. */
    public static int evenShare(int ranks, int nodes, int node) {
        return ranks / nodes + (node < ranks % nodes ? 1 : 0);
    }

    /** One rank on each host that has a slot. */
    public static Placement oneEach(List<Host> hosts, Pairing pairing) {
        List<Node> nodes = hosts.stream()
                .filter(host -> host.slotsOrOne() > 0)
                .map(host -> new Node(host, pairing.dpuOf(host), 1, 1))
                .toList();
        if (nodes.isEmpty()) {
            throw new HostfileException(hosts.getFirst().origin(), "no host has a slot");
        }
        return new Placement(nodes);
    }

    /** That of all hosts, since Hydra has one ssh command for them all. */
    public Login hostsLogin() {
        Host first = nodes.getFirst().host();
        for (Node node : nodes) {
            if (!node.host().login().equals(first.login())) {
                throw new HostfileException(
                        node.host().origin(),
                        "username= and port= must be the same for all hosts, but differ from those of "
                                + first.describe() + "; ~/.ssh/config can give each its own");
            }
        }
        return first.login();
    }

    public int ranks() {
        return nodes.stream().mapToInt(Node::ranks).sum();
    }

    /**
     * Refuses more ranks than a server takes.
     *
     * @param remapped as for {@link #deal}. Only the sum is then known
     */
    public void checkRanksPerServer(int serversPerDpu, boolean remapped) {
        if (remapped) {
            checkRanks(Math.ceilDiv(ranks(), (long) dpus().size() * serversPerDpu), "a server", "-n " + ranks());
            return;
        }
        // The first server of a DPU gets the larger share of each of its hosts.
        Map<String, Integer> ranksByDpu = new HashMap<>();
        for (Node node : nodes) {
            String dpu = node.dpu().name();
            int ranks = ranksByDpu.merge(dpu, Math.ceilDiv(node.ranks(), serversPerDpu), Integer::sum);
            checkRanks(ranks, "a server on " + dpu, node.host().origin());
        }
    }

    private static void checkRanks(long ranks, String server, String origin) {
        if (ranks > Limits.SESSIONS) {
            throw new HostfileException(
                    origin,
                    server + " would get " + ranks + " ranks, more than the limit of " + Limits.SESSIONS
                            + "; raise --servers-per-dpu");
        }
    }

    /** Each once, though it may serve several hosts. */
    public List<Dpu> dpus() {
        Map<String, Dpu> byName = new LinkedHashMap<>();
        nodes.forEach(node -> byName.putIfAbsent(node.dpu().name(), node.dpu()));
        return List.copyOf(byName.values());
    }
}
