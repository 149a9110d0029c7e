package dev.bluejay.cli.launch;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Nodes emulated on this machine, with one server each.
 *
 * @param separateCores whether hosts keep to one half of the cores and servers to the other, since a real DPU's cores
 *     are extra hardware
 */
public record Cluster(int ranks, int nodes, boolean separateCores) {
    /** One of a run's two MPI jobs. */
    enum Side {
        HOSTS,
        SERVERS
    }

    public String describe() {
        String placement = count(ranks, "rank") + " on " + count(nodes, "emulated node");
        return separateCores
                ? placement + ", hosts on cores " + cores(Side.HOSTS) + " and servers on " + cores(Side.SERVERS)
                : placement;
    }

    /** Prepares the mpirun that starts one side. Open MPI settings that the user has made are kept. */
    ProcessBuilder mpirun(Side side, String mpirun, RankScript script, RunFolder folder) {
        int processes = side == Side.HOSTS ? ranks : nodes;
        RankScript placed = separateCores
                ? script.through(List.of("taskset", "-c", cores(side).toString()))
                : script;
        Path file = folder.write(side + ".sh", placed.text());
        ProcessBuilder builder = new ProcessBuilder(
                mpirun,
                "-n",
                "" + processes,
                "--host",
                "localhost:" + processes,
                "--bind-to",
                "none",
                "/bin/sh",
                file.toString());
        Map<String, String> environment = builder.environment();
        environment.putIfAbsent("OMPI_ALLOW_RUN_AS_ROOT", "1");
        environment.putIfAbsent("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
        environment.putIfAbsent("OMPI_MCA_pml", "ob1");
        environment.putIfAbsent("OMPI_MCA_btl", "self,vader,tcp");
        environment.putIfAbsent("OMPI_MCA_btl_tcp_if_include", "lo");
        environment.putIfAbsent("OMPI_MCA_oob_tcp_if_include", "lo");
        if ((separateCores ? processes : ranks + nodes) > cores(side).numbers().size()) {
            environment.putIfAbsent("OMPI_MCA_mpi_yield_when_idle", "1");
        }
        String files = folder.subfolder(side.toString()).toString();
        for (String setting : List.of(
                "OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_prte_tmpdir_base", "OMPI_MCA_btl_vader_backing_directory")) {
            environment.put(setting, files);
        }
        return builder;
    }

    private Cores cores(Side side) {
        if (!separateCores) {
            return Cores.allowed();
        }
        return side == Side.HOSTS
                ? Cores.allowed().lowerHalf()
                : Cores.allowed().upperHalf();
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
