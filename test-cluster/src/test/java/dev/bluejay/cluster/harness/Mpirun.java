package dev.bluejay.cluster.harness;

import java.util.List;
import java.util.Map;

/** Jobs that a test starts with an mpirun of its own, on shared memory and loopback. */
public final class Mpirun {
    private Mpirun() {}

    public static ProcessBuilder of(int processes, String... command) {
        return of("mpirun", processes, List.of(command));
    }

    public static ProcessBuilder of(String mpirun, int processes, List<String> command) {
        ProcessBuilder job = new ProcessBuilder(mpirun, "--allow-run-as-root", "--bind-to", "none");
        job.command().addAll(List.of("--host", "localhost:" + processes, "-n", "" + processes));
        job.command().addAll(command);
        // Mpiruns that share a session folder race to make it and to remove it.
        String session = Checkout.newFolder().toString();
        job.environment()
                .putAll(Map.of(
                        "OMPI_MCA_orte_tmpdir_base", session,
                        "PRTE_MCA_prte_tmpdir_base", session,
                        "OMPI_MCA_pml", "ob1",
                        "OMPI_MCA_btl", "self,vader",
                        "OMPI_MCA_oob_tcp_if_include", "lo",
                        "OMPI_MCA_mpi_yield_when_idle", "1",
                        "BLUEJAY_SECRET", "sesame"));
        return job;
    }
}
