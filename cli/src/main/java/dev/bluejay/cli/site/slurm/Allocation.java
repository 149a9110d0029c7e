package dev.bluejay.cli.site.slurm;

import static java.util.stream.Collectors.toSet;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.hostfile.HostList;
import dev.bluejay.cli.hostfile.HostfileException;
import dev.bluejay.cli.hostfile.MachineName;
import dev.bluejay.cli.hostfile.Pairing;
import dev.bluejay.cli.hostfile.Slurm;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The nodes on which Slurm lets the caller put ranks, as its variables tell. Outside a job there are none.
 *
 * @param nodes with their tasks as slots
 */
public record Allocation(List<Host> nodes) {
    static final String NODES = "SLURM_JOB_NODELIST";
    static final String OLD_NODES = "SLURM_NODELIST";
    private static final String OF_FIRST_COMPONENT = "_HET_GROUP_0";

    public static boolean exists(Map<String, String> environment) {
        return !nodeList(asInSbatch(environment)).isEmpty();
    }

    public static Allocation of(Map<String, String> environment) {
        Map<String, String> variables = asInSbatch(environment);
        variables.put(NODES, nodeList(variables));
        return new Allocation(Slurm.hosts(variables));
    }

    /** In a heterogeneous job sbatch also gives the first component's variables their plain names. salloc does not. */
    static Map<String, String> asInSbatch(Map<String, String> environment) {
        Map<String, String> variables = new HashMap<>(environment);
        environment.forEach((name, value) -> variables.putIfAbsent(name.replace(OF_FIRST_COMPONENT, ""), value));
        return variables;
    }

    /** In a step, srun has replaced the job's counts of tasks with the step's, but not its list of nodes. */
    static String nodeList(Map<String, String> environment) {
        String countsOfStep = environment.getOrDefault("SLURM_STEP_TASKS_PER_NODE", "");
        String ofJob = environment.getOrDefault(NODES, environment.getOrDefault(OLD_NODES, ""));
        String ofStep = environment.getOrDefault("SLURM_STEP_NODELIST", ofJob);
        // A job that was submitted from a step of another inherits that one's variables.
        boolean inStep = countsOfStep.equals(environment.get("SLURM_TASKS_PER_NODE"))
                && (ofJob.isEmpty() || namesIn(ofJob).containsAll(namesIn(ofStep)));
        return inStep ? ofStep : ofJob;
    }

    private static Set<String> namesIn(String list) {
        return Slurm.hosts(Map.of(NODES, list)).stream().map(Host::name).collect(toSet());
    }

    public int tasks() {
        return HostList.slotsOf(nodes).orElse(nodes.size());
    }

    /** The nodes but for those that are another one's DPU. */
    public List<Host> hosts(Pairing pairing) {
        Set<String> dpus = new HashSet<>();
        for (Host node : nodes) {
            findDpu(node, pairing)
                    .filter(dpu -> !MachineName.match(dpu, node.name()))
                    .forEach(dpu -> dpus.addAll(List.of(dpu, MachineName.shortOf(dpu))));
        }
        return nodes.stream().filter(node -> !dpus.contains(node.name())).toList();
    }

    /** Gives the hosts of a file their tasks, unless the file has slots of its own. */
    public List<Host> withTasks(List<Host> hosts) {
        if (HostList.slotsOf(hosts).isPresent()) {
            return hosts;
        }
        Map<String, OptionalInt> tasks = new HashMap<>();
        nodes.forEach(node -> tasks.put(MachineName.shortOf(node.name()), node.slots()));
        return hosts.stream()
                .map(host -> new Host(
                        host.name(),
                        tasks.getOrDefault(MachineName.shortOf(host.name()), host.slots()),
                        host.origin(),
                        host.login()))
                .toList();
    }

    /** A DPU has none. If a host has none either, dealing the ranks will say so. */
    private static Stream<String> findDpu(Host node, Pairing pairing) {
        try {
            return Stream.of(pairing.dpuOf(node).name());
        } catch (HostfileException _) {
            return Stream.empty();
        }
    }
}
