package dev.bluejay.cli.mpi;

import dev.bluejay.cli.shell.Ssh;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The launcher of MPICH, MVAPICH and Intel MPI. Intel's has its own names for the variables. */
record Hydra() implements Dialect {
    @Override
    public String family() {
        return "MPICH";
    }

    @Override
    public List<String> libraryNames() {
        return List.of("libmpich.so.12", "libmpi.so.12", "libmpi.so.0");
    }

    @Override
    public List<String> launcherNames() {
        return List.of("mpiexec.hydra", "mpirun.mpich", "mpirun");
    }

    @Override
    public String localRankVariable() {
        return "MPI_LOCALRANKID";
    }

    @Override
    public String localSizeVariable() {
        return "MPI_LOCALNRANKS";
    }

    /** Intel's takes slots only from a file. */
    @Override
    public List<String> place(int ranks, List<Slots> hosts, Function<String, Path> writeFile) {
        return List.of(
                "-n",
                "" + ranks,
                "-machinefile",
                writeFile.apply(Slots.join(hosts, "\n") + "\n").toString());
    }

    @Override
    public List<String> confine(Emulation emulation, Map<String, String> environment) {
        // A site's hosts, interface and binding are not those of emulated nodes.
        environment.keySet().removeIf(name -> name.matches("(I_MPI_)?HYDRA_(HOST_FILE|IFACE|BINDING|BOOTSTRAP.*)"));
        environment.put("I_MPI_HYDRA_IFACE", emulation.device());
        environment.put("I_MPI_PIN", "0");
        environment.put("MV2_ENABLE_AFFINITY", "0");
        environment.put("MVP_ENABLE_AFFINITY", "0");
        emulation.confineUcx(environment);
        if (emulation.sharesCores()) {
            environment.putIfAbsent("MPIR_CVAR_POLLS_BEFORE_YIELD", "1");
            environment.putIfAbsent("I_MPI_THREAD_YIELD", "2");
        }
        Emulation.Bridge bridge = emulation.bridge();
        if (bridge == null) {
            environment.putIfAbsent("I_MPI_FABRICS", "shm");
            environment.putAll(startProxies("fork", List.of("/bin/sh")));
            return List.of("-localhost", "127.0.0.1");
        }
        environment.putAll(startProxies("rsh", List.of("/bin/sh", bridge.agent().toString())));
        return List.of("-localhost", bridge.address());
    }

    @Override
    public Map<String, String> variablesToReach(List<String> names, Ssh ssh, Path folder) {
        return startProxies("ssh", ssh.agent());
    }

    @Override
    public Mapping mapping(Arguments arguments) {
        return new HydraMapping(arguments);
    }

    /** As variables, since Hydra refuses an option that the user gives too. */
    private static Map<String, String> startProxies(String method, List<String> agent) {
        Map<String, String> variables = new TreeMap<>();
        String arguments = String.join(" ", agent.subList(1, agent.size()));
        variables.put("HYDRA_LAUNCHER", method);
        variables.put("HYDRA_LAUNCHER_EXEC", agent.getFirst());
        variables.put("HYDRA_LAUNCHER_EXTRA_ARGS", arguments);
        // Only the machine of mpirun then needs to reach the others.
        variables.put("I_MPI_HYDRA_BRANCH_COUNT", "0");
        variables.put("I_MPI_HYDRA_BOOTSTRAP", method);
        variables.put("I_MPI_HYDRA_BOOTSTRAP_EXEC", agent.getFirst());
        variables.put("I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS", arguments);
        return variables;
    }
}
