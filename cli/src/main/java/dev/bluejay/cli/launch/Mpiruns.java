package dev.bluejay.cli.launch;

import dev.bluejay.cli.launch.Cluster.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Prepares the mpirun of each of a run's two jobs. */
record Mpiruns(Cluster cluster, Network network, RunFolder folder) {
    private static final String PARAMETER = "OMPI_MCA_";

    ProcessBuilder prepare(Side side, String mpirun, RankScript script) {
        RankScript placed = cluster.separateCores()
                ? script.through(List.of("taskset", "-c", cluster.cores(side).toString()))
                : script;
        List<String> command = new ArrayList<>(network.mpirun(mpirun, side, cluster.processesByNode(side)));
        command.addAll(List.of("-n", Integer.toString(cluster.processes(side)), "--bind-to", "none"));
        String text = side == Side.SERVERS ? placed.watchingText() : placed.text();
        command.addAll(List.of("/bin/sh", folder.write(side + ".sh", text).toString()));
        ProcessBuilder builder = new ProcessBuilder(command);
        restoreLocale(builder.environment());
        suggest(builder.environment());
        confine(builder.environment(), folder.subfolder(side.toString()).toString());
        return builder;
    }

    /** Undoes what bin/bluejay did to an ASCII locale. */
    private static void restoreLocale(Map<String, String> environment) {
        String original = System.getProperty("bluejay.original.LC_ALL");
        if (original != null) {
            environment.compute("LC_ALL", (_, _) -> original.isEmpty() ? null : original);
        }
    }

    /** What the user may choose otherwise. */
    private void suggest(Map<String, String> environment) {
        environment.putIfAbsent("OMPI_ALLOW_RUN_AS_ROOT", "1");
        environment.putIfAbsent("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
        environment.putIfAbsent(PARAMETER + "pml", "ob1");
        environment.putIfAbsent(PARAMETER + "btl", "self,vader,tcp");
        if (cluster.hostsShareCores()) {
            environment.putIfAbsent(PARAMETER + "mpi_yield_when_idle", "1");
        }
    }

    /** Holds the job to the run's network, and its files to the run's folder. */
    private void confine(Map<String, String> environment, String files) {
        // Open MPI refuses a list of interfaces to avoid beside one to use.
        environment.keySet().removeIf(name -> name.matches(PARAMETER + "(btl|oob)_tcp_if_exclude"));
        network.parameters().forEach((name, value) -> environment.put(PARAMETER + name, value));
        environment.put(PARAMETER + "btl_vader_backing_directory", files);
        environment.put(PARAMETER + "orte_tmpdir_base", files);
        environment.put("PRTE_MCA_prte_tmpdir_base", files);
    }
}
