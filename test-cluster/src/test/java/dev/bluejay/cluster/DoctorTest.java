package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code bluejay doctor} on this machine. HostfileTest has it on several. */
class DoctorTest {
    @Test
    void findsAMachineReadyAfterARealTransfer() {
        assertThat(Launch.command("doctor", "--transport", "local", "--staging", "1MiB")
                        .assertSucceeded()
                        .out())
                .contains(
                        "OK   MPI: Open MPI",
                        "OK   MPI bindings",
                        "OK   page size",
                        "OK   transfer: an alltoall was offloaded over local",
                        "Ready to offload");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"OPEN_MPI_5, openmpi, Open MPI 5.", "MPICH, mpich, MPICH ", "MPICH_5, mpich, MPICH 5."})
    void checksTheNamedLaunchersOwnMpi(Mpi mpi, String family, String version) {
        assertThat(Launch.command("doctor", "--transport", "local", "--mpirun", mpi.mpirun())
                        .assertSucceeded()
                        .out())
                .contains(
                        "libbluejay-" + family + ".so", "every byte right, under " + version, "servers' MPI: Open MPI");
    }

    @Test
    @Tag("long")
    void saysWhyRanksCacheNoRegistration() {
        ProcessBuilder doctor = new ProcessBuilder(Checkout.script("bluejay"), "doctor", "--transport", "local");
        doctor.environment().put("BLUEJAY_CACHE", "0");

        assertThat(Running.run(doctor, Duration.ofMinutes(2)).assertSucceeded().out())
                .containsPattern("WARN registration cache: .* for each call, .*: BLUEJAY_CACHE is 0");
    }

    @Test
    void namesAMissingDevice() {
        assumeFalse(Files.exists(Path.of("/sys/class/infiniband")), "this machine may have an RDMA device");
        Result result = Launch.command("doctor", "--transport", "rdmacm");

        assertThat(result.status()).isOne();
        assertThat(result.out())
                .contains("FAIL transport: this machine has no RDMA device; see", "Not ready")
                .doesNotContain("transfer");
    }

    /** Outside the first user namespace, not even root is exempt from the limit. */
    @Test
    void namesALowLimitOnLockedMemory() {
        Launch.assumeUserNamespaces();
        ProcessBuilder doctor = new ProcessBuilder(
                "unshare",
                "--map-root-user",
                "prlimit",
                "--memlock=65536",
                Checkout.script("bluejay"),
                "doctor",
                "--transport",
                "rdmacm");
        Result result = Running.run(doctor, Duration.ofMinutes(2));

        assertThat(result.status()).isOne();
        assertThat(result.out()).containsPattern("FAIL locked memory: the limit is 64 ?KiB, .*512 ?MiB; set memlock");
    }

    @Test
    void namesAnMpirunOfNoKnownMpi() {
        Result result = Launch.command("doctor", "--mpirun", "/bin/true");

        assertThat(result.status()).isOne();
        assertThat(result.out()).containsPattern("FAIL MPI: /bin/true --version says .*; put Open MPI");
    }
}
