package dev.bluejay.cli.site.slurm;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.bluejay.cli.hostfile.Dpu;
import dev.bluejay.cli.hostfile.MachineName;
import dev.bluejay.cli.hostfile.Placement;
import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.shell.Programs;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.Role;
import dev.bluejay.cli.site.remote.Access;
import dev.bluejay.cli.site.remote.RemoteMachine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reaches each node of the job in a small step, and so with the limits and the {@code /dev/shm} that its ranks get.
 */
public final class SlurmAccess implements Access {
    /** Before this version, a step that overlaps still keeps others from its processors. */
    private static final int OLDEST_VERSION = 2205;

    private static final Pattern VERSION = Pattern.compile("(?m)^slurm\\S* ([0-9]{2})\\.([0-9]{2})");

    /** Slurm takes options from its variables, and those of the job or the user are not meant for our steps. */
    private static final Pattern NOT_FOR_STEPS =
            Pattern.compile("(SLURMD?|SRUN|PMIX?)_(?!CONF|JWT|WORKING_CLUSTER).*|LD_PRELOAD");

    /** What a step has of its own, and would be taken for that of mpirun's. */
    private static final Pattern OF_A_STEP =
            Pattern.compile("PMIX?_(?!MCA_).*|SLURM_(CPU_BIND.*|MEM_BIND.*|MPI_TYPE|DISTRIBUTION|PMIX?P?_.*)");

    private static final Pattern LIST_OF_COMPONENT = Pattern.compile(Allocation.NODES + "_HET_GROUP_([0-9]+)");

    /** A node as Slurm spells it, and the options of srun that choose its job, or its component of that. */
    private record Node(String name, List<String> job) {}

    /** By their names in lower case, and by their short ones. */
    private final Map<String, Node> nodes = new HashMap<>();

    private final Placement placement;
    private final Set<String> hosts;
    private final Ssh ssh;

    private SlurmAccess(Map<List<String>, String> listsByJob, Placement placement, Ssh ssh) {
        this.placement = placement;
        this.ssh = ssh;
        hosts = placement.nodes().stream().map(node -> node.host().name()).collect(toSet());
        listsByJob.forEach((job, list) -> Programs.ask(List.of("scontrol", "show", "hostnames", list))
                .lines()
                .forEach(name -> {
                    String key = name.toLowerCase(Locale.ROOT);
                    nodes.put(key, new Node(name, job));
                    nodes.putIfAbsent(MachineName.shortOf(key), new Node(name, job));
                }));
    }

    /** None unless the caller is in a job that has all the hosts, under a Slurm that is recent enough. */
    public static Optional<SlurmAccess> find(Placement placement, Ssh ssh) {
        Map<List<String>, String> listsByJob = readJobs(System.getenv());
        if (listsByJob.isEmpty() || !hasRecentSrun()) {
            return Optional.empty();
        }
        return Optional.of(new SlurmAccess(listsByJob, placement, ssh))
                .filter(access -> access.hosts.stream().allMatch(host -> access.findNode(host) != null));
    }

    /** Whether the job has all the DPUs too, and none of them is to be used as another user. */
    public boolean reachesDpus() {
        return placement.nodes().stream().allMatch(node -> {
            Dpu dpu = node.dpu();
            Node found = findNode(dpu.login());
            // A DPU may be named after its host, as in node1.dpu.example.
            return found != null
                    && (hosts.contains(dpu.name())
                            || !found.equals(findNode(node.host().name())));
        });
    }

    @Override
    public List<String> to(RemoteMachine machine, Duration silence) {
        return Shell.concat(cleanly(), srun(nodeOf(machine.login())), enter(machine));
    }

    /** Slurm ends a step by SIGKILL as soon as its srun gets any signal to end, but it runs the epilog even then. */
    @Override
    public List<String> toHolder(RemoteMachine machine, Duration silence, Path folder) {
        return Shell.concat(
                cleanly(),
                List.of("BJ_HELD_FOLDER=" + folder),
                srun(nodeOf(machine.login())),
                List.of("--task-epilog=" + machine.software().installation().slurmEpilog()),
                enter(machine));
    }

    @Override
    public String nameOf(String machine) {
        return nodeOf(machine).name();
    }

    /** Both families find Slurm by themselves. An Open MPI that was built without it still needs its ssh. */
    @Override
    public Map<String, String> variablesToReach(Dialect dialect, List<String> names, Path folder) {
        Map<String, String> variables = new TreeMap<>(dialect.variablesToReach(names, ssh, folder));
        boolean hasSsh = Programs.find(ssh.words().getFirst()).isPresent();
        variables.keySet().removeIf(name -> name.contains("HYDRA_") || (!hasSsh && name.endsWith("_agent")));
        return variables;
    }

    /** Called from a step, mpirun must take that step's nodes for the job's, and share its processors. */
    @Override
    public void adjust(Map<String, String> environment) {
        environment.putAll(Allocation.asInSbatch(environment));
        if (Task.find().isPresent()) {
            String list = Allocation.nodeList(environment);
            environment.keySet().removeIf(OF_A_STEP.asMatchPredicate());
            environment.putAll(Map.of(Allocation.NODES, list, Allocation.OLD_NODES, list, "SLURM_OVERLAP", "1"));
        }
    }

    @Override
    public Optional<String> findWayBetween(List<RemoteMachine> dpus) {
        return Optional.of(dpus.stream()
                .map(dpu -> Shell.quote(nameOf(dpu.login())) + ") "
                        + Shell.quote(Shell.concat(srun(nodeOf(dpu.login())), enter(dpu), List.of("/bin/sh")))
                        + " ;;\n")
                .collect(joining("", "case $machine in\n", "*) exit 1 ;;\nesac")));
    }

    private static List<String> srun(Node node) {
        List<String> step = List.of(
                "--nodelist=" + node.name(),
                "--nodes=1",
                "--ntasks=1",
                "--overlap",
                "--mpi=none",
                "--cpu-bind=none",
                "--chdir=/",
                "--quiet",
                "--job-name=bluejay");
        return Shell.concat(List.of(Srun.COMMAND), node.job(), step);
    }

    private static List<String> cleanly() {
        Stream<String> options = System.getenv().keySet().stream()
                .filter(NOT_FOR_STEPS.asMatchPredicate())
                .map(name -> "--unset=" + name);
        return Stream.concat(Stream.of("env"), options).toList();
    }

    /** A host has the job's variables. A DPU is another kind of machine, and gets those of a login. */
    private List<String> enter(RemoteMachine machine) {
        if (machine.role() == Role.HOSTS) {
            return List.of();
        }
        boolean isHost = hosts.contains(machine.login());
        List<String> kept = System.getenv().entrySet().stream()
                .filter(variable ->
                        variable.getKey().matches("HOME|USER|SLURM_CONF.*" + (isHost ? "|(LD_LIBRARY_)?PATH" : "")))
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
        List<String> login = isHost ? List.of() : List.of("/bin/bash", "--login", "-c", "exec \"$@\"", "bash");
        return Shell.concat(List.of("/usr/bin/env", "-i"), kept, login);
    }

    private Node nodeOf(String machine) {
        return Objects.requireNonNull(findNode(machine));
    }

    private @Nullable Node findNode(String machine) {
        return nodes.getOrDefault(machine, nodes.get(MachineName.shortOf(machine)));
    }

    /** srun knows a heterogeneous job only by the number of its first component. */
    private static Map<List<String>, String> readJobs(Map<String, String> environment) {
        String id = environment.getOrDefault("SLURM_JOB_ID_HET_GROUP_0", environment.get("SLURM_JOB_ID"));
        if (id == null) {
            return Map.of();
        }
        Map<List<String>, String> listsByJob = new HashMap<>();
        environment.forEach((name, list) -> {
            Matcher component = LIST_OF_COMPONENT.matcher(name);
            if (component.matches()) {
                listsByJob.put(List.of("--jobid=" + id, "--het-group=" + component.group(1)), list);
            }
        });
        String list = environment.get(Allocation.NODES);
        return listsByJob.isEmpty() && list != null ? Map.of(List.of("--jobid=" + id), list) : listsByJob;
    }

    private static boolean hasRecentSrun() {
        Matcher version = VERSION.matcher(Programs.ask(List.of("srun", "--version")));
        return version.find() && Integer.parseInt(version.group(1) + version.group(2)) >= OLDEST_VERSION;
    }
}
