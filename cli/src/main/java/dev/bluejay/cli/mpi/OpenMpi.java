package dev.bluejay.cli.mpi;

import dev.bluejay.cli.hostfile.MachineName;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The mpirun of Open MPI 4 and 5. Each ignores the variables of the other. */
public record OpenMpi() implements Dialect {
    private static final String PARAMETER = "OMPI_MCA_";

    /** Open MPI asks twice whether root is meant, and on DPUs and in containers it is. */
    private static final Map<String, String> ALLOW_ROOT =
            Map.of("OMPI_ALLOW_RUN_AS_ROOT", "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");

    /** Ranks that are killed leave their segments behind. */
    public static Map<String, String> sharedMemoryIn(Path folder) {
        return Map.of(
                PARAMETER + "btl_vader_backing_directory", folder.toString(),
                PARAMETER + "btl_sm_backing_directory", folder.toString());
    }

    /** Has mpirun reach so many machines through a shell script, which stays as long as the daemon that it starts. */
    public static Map<String, String> throughAgent(Path script, int machines) {
        return forBothVersions(Map.of(
                "plm_rsh_agent",
                "/bin/sh " + script,
                "orte_leave_session_attached",
                "1",
                "plm_rsh_num_concurrent",
                Integer.toString(machines + 1)));
    }

    @Override
    public String family() {
        return "Open MPI";
    }

    @Override
    public List<String> libraryNames() {
        return List.of("libmpi.so.40");
    }

    @Override
    public List<String> launcherNames() {
        return List.of("mpirun", "mpirun.openmpi");
    }

    @Override
    public String localRankVariable() {
        return "OMPI_COMM_WORLD_LOCAL_RANK";
    }

    @Override
    public String localSizeVariable() {
        return "OMPI_COMM_WORLD_LOCAL_SIZE";
    }

    @Override
    public List<String> place(int ranks, List<Slots> hosts, Function<String, Path> writeFile) {
        return List.of("-n", "" + ranks, "--host", Slots.join(hosts, ","));
    }

    @Override
    public List<String> confine(Emulation emulation, Map<String, String> environment) {
        setDefaults(emulation, environment);
        // Open MPI refuses a list of interfaces to avoid beside one to use.
        environment.keySet().removeIf(name -> name.matches(PARAMETER + "(btl|oob)_tcp_if_exclude"));
        for (String layer : List.of("btl", "oob")) {
            environment.put(PARAMETER + layer + "_tcp_if_include", emulation.device());
            if (emulation.arguments().hasParameter(layer + "_tcp_if_exclude")) {
                environment.remove(PARAMETER + layer + "_tcp_if_include");
            }
        }
        emulation.confineUcx(environment);
        environment.putAll(sharedMemoryIn(emulation.files()));
        environment.put(PARAMETER + "orte_tmpdir_base", emulation.files().toString());
        environment.put("PRTE_MCA_prte_tmpdir_base", emulation.files().toString());
        Emulation.Bridge bridge = emulation.bridge();
        OpenMpiMapping mapping = new OpenMpiMapping(emulation.arguments(), Map.of());
        List<String> binding = mapping.choosesBinding() ? List.of() : List.of("--bind-to", "none");
        if (bridge == null) {
            return binding;
        }
        if (emulation.arguments().hasParameter("plm|(plm_[rs]sh|orte_rsh)_agent")) {
            throw new LaunchException("--mca cannot choose a plm or its agent, since only ours reaches emulated nodes");
        }
        // Where Slurm's munge runs PMIx would use it, and it vouches for another user than a user namespace shows.
        environment.putIfAbsent("PMIX_MCA_psec", "native");
        environment.put(PARAMETER + "plm", "rsh");
        environment.put("PRTE_MCA_plm", "ssh");
        environment.putAll(forBothVersions(Map.of(
                "plm_rsh_agent", "/bin/sh " + bridge.agent(),
                "plm_rsh_no_tree_spawn", "1",
                // Daemons that stay mpirun's children can be found, and ended, with it.
                "orte_leave_session_attached", "1")));
        return Shell.concat(mapping.isChosen() ? List.of() : List.of("--map-by", "slot"), binding);
    }

    @Override
    public Map<String, String> variablesToReach(List<String> names, Ssh ssh, Path folder) {
        Map<String, String> runtime = new TreeMap<>(Map.of(
                "plm_rsh_agent", String.join(" ", ssh.agent()),
                // Only the machine of mpirun then needs to reach the others.
                "plm_rsh_no_tree_spawn", "1",
                "orte_tmpdir_base", folder.toString()));
        if (names.stream().anyMatch(name -> !MachineName.shortOf(name).equals(name))) {
            runtime.put("orte_keep_fqdn_hostnames", "1");
        }
        Map<String, String> variables = forBothVersions(runtime);
        variables.putAll(ALLOW_ROOT);
        return variables;
    }

    @Override
    public Mapping mapping(Arguments arguments) {
        return new OpenMpiMapping(arguments, System.getenv());
    }

    /** What the user may choose otherwise. */
    private static void setDefaults(Emulation emulation, Map<String, String> environment) {
        ALLOW_ROOT.forEach(environment::putIfAbsent);
        environment.putIfAbsent(PARAMETER + "pml", "ob1");
        environment.putIfAbsent(PARAMETER + "btl", "self,vader,tcp");
        if ("ucx".equals(environment.get(PARAMETER + "pml"))
                || emulation.arguments().parameters("pml").anyMatch("ucx"::equals)) {
            // Otherwise that layer declines to run on anything but an RDMA NIC.
            environment.putIfAbsent(PARAMETER + "pml_ucx_tls", "any");
            environment.putIfAbsent(PARAMETER + "pml_ucx_devices", "any");
        }
        if (emulation.sharesCores()) {
            environment.putIfAbsent(PARAMETER + "mpi_yield_when_idle", "1");
        }
    }

    /** Takes parameters of the launcher by their names in Open MPI 4. */
    private static Map<String, String> forBothVersions(Map<String, String> parameters) {
        Map<String, String> variables = new TreeMap<>();
        parameters.forEach((name, value) -> {
            variables.put(PARAMETER + name, value);
            variables.put("PRTE_MCA_" + name.replace("orte_", "prte_").replace("_rsh_", "_ssh_"), value);
        });
        return variables;
    }
}
