package dev.bluejay.cluster.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Commands;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.harness.SshCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class SoakTest {
    /** Soaks that start together would each compile it. */
    @BeforeAll
    static void compile() {
        Running.run(soak("--help"), Duration.ofMinutes(8)).assertSucceeded();
    }

    @Test
    void twentySecondsAreClean() {
        Result result = Running.run(soak("--duration", "20s"), Duration.ofMinutes(8));

        assertThat(result.assertSucceeded().out())
                .containsPattern("C ranks: [1-9]")
                .containsPattern("Java ranks: [1-9]")
                .contains("  server 1 ", "  rank 2 ", "PASSED");
    }

    /** Each mpirun preloads the library into its ranks, and only the servers write into other processes. */
    @ParameterizedTest
    @ValueSource(strings = {"c", "java"})
    void failsWhenAServerFlipsOneBit(String client, @TempDir Path folder) throws IOException {
        Path source = Checkout.ROOT.resolve("test-cluster/src/test/c/flip_bit.c");
        Path library = folder.resolve("flip_bit.so");
        Commands.run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library.toString(), source.toString());
        ProcessBuilder soak = soak("--duration", "2m", "--clients", client);
        soak.environment().put("OMPI_MCA_mca_base_env_list", "LD_PRELOAD=" + library);

        Result result = Running.run(soak, Duration.ofMinutes(8));

        assertThat(result.status()).as("%s", result).isOne();
        assertThat(result.out()).containsPattern("FAILED: .*wrong").contains("To repeat it: scripts/soak ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kill-rank", "kill-server", "terminate-server", "stop-rank", "cut-link"})
    void aFaultEndsAsPromised(String fault) {
        ProcessBuilder soak = soak("--duration", "1s", "--link", "unshaped", "--faults", fault);

        assertThat(Running.run(soak, Duration.ofMinutes(8)).assertSucceeded().out())
                .containsPattern(fault + " +1 runs as promised");
    }

    /** Seeds 2 to 5 deal each fault once, and the last run learns. Busy machines need the longer time-out. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProgramInAutoSurvivesEachFault(boolean underMpich) {
        ProcessBuilder soak = new ProcessBuilder(Checkout.script("soak"), "--auto", "--seed", "2", "--runs", "4");
        soak.command().addAll(List.of("--link", "unshaped", "--dpu-link", "unshaped", "--peer-timeout", "10"));
        soak.command().addAll(underMpich ? List.of("--mpich", "--ranks", "2") : List.of());

        assertThat(Running.run(soak, Duration.ofMinutes(8)).assertSucceeded().out())
                .containsPattern("kill-server +1 runs survived")
                .containsPattern("terminate-server +1 runs survived, 1 learning")
                .containsPattern("stop-server +1 runs survived, 0 learning, 1 with calls redone")
                .containsPattern("cut-link +1 runs survived, 0 learning, 1 with calls redone");
    }

    @Test
    void takesHostsAndDpus(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("hosts"), "host1:2\nhost2:1\n");
        try (SshCluster cluster = new SshCluster(Files.createDirectory(folder.resolve("machines")))) {
            // The soak takes a login script's greeting for a logged error.
            Files.delete(folder.resolve("machines/home/.bashrc"));
            ProcessBuilder soak = new ProcessBuilder(cluster.enter()).directory(folder.toFile());
            soak.command().addAll(List.of(Checkout.script("soak"), "--duration", "20s", "--ranks", "3"));
            soak.command().addAll(List.of("--hostfile", "hosts", "--dpu-pattern", "{host}-bf"));
            soak.command().addAll(List.of(SshCluster.options()));

            assertThat(Running.run(soak, Duration.ofMinutes(8))
                            .assertSucceeded()
                            .out())
                    .containsPattern("C ranks: [1-9]")
                    .containsPattern("Java ranks: [1-9]")
                    .contains("  rank 2 ", "PASSED");
        }
    }

    private static ProcessBuilder soak(String... options) {
        ProcessBuilder command = new ProcessBuilder(
                Checkout.script("soak"), "--seed", "1", "--nodes", "2", "--ranks", "3", "--transport", "local");
        command.command().addAll(List.of(options));
        return command;
    }
}
