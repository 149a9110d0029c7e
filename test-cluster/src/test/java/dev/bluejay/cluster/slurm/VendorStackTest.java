package dev.bluejay.cluster.slurm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers on an Open MPI that has been moved from where it was built, and on UCX. */
class VendorStackTest extends OnSlurm {
    @ParameterizedTest
    @ValueSource(strings = {HOSTS, HOSTS_AND_DPUS})
    void runsServersOnARelocatedMpiThatAScriptSetsUp(String allocation) throws IOException {
        Mpi.OPEN_MPI_5.mpirun();
        write("vendor's init.sh", """
                function load() {
                    [[ -n ${BASH_SOURCE[0]} ]] && export {OPAL,PRTE,PMIX}_PREFIX=/run/vendor PATH=/run/vendor/bin:$PATH
                }
                echo "Loading, says a talkative script"
                export UCX_TLS=none
                load
                """);

        List<String> variables = serversVariables(
                allocation,
                "--dpu-setup \"$PWD/vendor's init.sh\" --dpu-env 'UCX_*' --dpu-env OMPI_MCA_pml=ucx"
                        + " --dpu-env OMPI_MCA_pml_ucx_tls=any --dpu-env OMPI_MCA_pml_ucx_devices=any",
                "/run/vendor/lib/libmpi.so",
                "/run/vendor/lib/libucp.so");

        assertThat(variables).filteredOn("UCX_TLS=self,tcp"::equals).hasSize(2);
    }

    @Test
    void runsServersOnARelocatedMpiThatVariablesSetUp() throws IOException {
        Mpi.OPEN_MPI_5.mpirun();

        List<String> variables = serversVariables(
                HOSTS,
                "--dpu-mpirun /run/vendor/bin/mpirun --dpu-env={OPAL,PRTE,PMIX}_PREFIX=/run/vendor",
                "/run/vendor/lib/libmpi.so");

        assertThat(variables).noneMatch(variable -> variable.startsWith("UCX_NET_DEVICES="));
    }

    @Test
    void namesASetUpScriptThatFails() {
        Result result = login("salloc -N2 bluejay run --mode always --dpu-setup /absent.sh ./loop 1 0 0");

        assertThat(result.status()).isOne();
        assertThat(result.err()).containsPattern("DPU dpu2 .*the set-up script /absent.sh has failed: .*No such file");
    }

    /** Asserts that both servers have loaded the libraries, and have served a program. */
    private List<String> serversVariables(String allocation, String options, String... libraries) {
        try (Running run = start("salloc " + allocation + " bluejay run --mode always " + options + " ./loop -1 5 0")) {
            run.awaitOutput("running");
            List<ProcessHandle> servers = cluster.processesWith("serve");
            assertThat(servers)
                    .hasSize(2)
                    .allSatisfy(server -> assertThat(read(server, "maps")).contains(libraries));
            List<String> variables = servers.stream()
                    .flatMap(server ->
                            read(server, "environ").replace('\0', '\n').lines())
                    .toList();
            assertThat(run.finish("\n").assertAllOffloaded().err()).doesNotContain("talkative");
            return variables;
        }
    }

    private static String read(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), file), ISO_8859_1);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
