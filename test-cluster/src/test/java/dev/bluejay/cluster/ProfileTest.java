package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code bluejay profile} on real programs. */
class ProfileTest {
    private static final long BLOCK_BYTES = 256 << 10;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = "OPEN_MPI")
    void measuresTheCallsOfACProgram(Mpi mpi) throws Exception {
        Path plot = folder.resolve("profile.svg");
        Result result = Launch.command(
                "profile", "-n", "2", "--json", "-", "--plot", "" + plot, "--", mpi.compileLoop(), "10", "20", "0");

        JsonNode profile = new ObjectMapper().readTree(result.assertSucceeded().out());
        assertThat(result.err()).contains("right");
        assertThat(profile.get("profiled_ranks").asInt()).isEqualTo(2);
        assertThat(profile.get("rows")).hasSize(1);
        JsonNode row = profile.get("rows").get(0);
        assertThat(row.get("call").asText()).isEqualTo("MPI_Ialltoall");
        assertThat(row.get("site").asText()).matches("exchange at loop.c:\\d+");
        assertThat(row.get("calls").asLong()).isEqualTo(20);
        assertThat(row.get("most_block_bytes").asLong()).isEqualTo(BLOCK_BYTES);
        assertThat(row.get("bytes").asLong()).isEqualTo(20 * 2 * BLOCK_BYTES);
        long workNs = row.get("work_ns").asLong();
        long exposedNs = row.get("exposed_ns").asLong();
        assertThat(workNs)
                .isBetween(
                        Duration.ofMillis(10 * 20).toNanos(),
                        profile.get("run_ns").asLong() - exposedNs);
        assertThat(row.get("hideable_ns").asLong()).isBetween(1L, Math.min(workNs, exposedNs));
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(plot.toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains("MPI_Ialltoall on 2 ranks, blocks of 256 KiB", "Offload could save at most");
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"MPICH", "OPEN_MPI_5"})
    void measuresThemUnderOtherMpis(Mpi mpi) throws Exception {
        measuresTheCallsOfACProgram(mpi);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI", "MPICH"})
    void findsTheCallOfAFortranProgram(Mpi mpi) {
        Result result = Launch.command("profile", "-n", "2", "--", mpi.compileFortranExample());

        assertThat(result.assertSucceeded().out()).containsPattern("MPI_Ialltoall +2 .* at transpose.f90:\\d+\n");
    }

    /** On rank 0, the 150 ms of work between the waits can hide what its first wait did for the later calls. */
    @Test
    @Tag("long")
    void creditsTheWaitForOneCallToAllThatAreInFlight() throws IOException {
        Result result = Launch.command("profile", "-n", "2", "--json", "-", "--", Mpi.OPEN_MPI.compileProgram("burst"));

        JsonNode profile = new ObjectMapper().readTree(result.assertSucceeded().out());
        assertThat(profile.get("hideable_ns").asLong())
                .isBetween(
                        Duration.ofMillis(140 / 2).toNanos(),
                        profile.get("exposed_ns").asLong());
    }

    @Test
    void readsWhatRanksLeftUnderAnotherMpirunAndAdvisesOnBlockingCalls() throws IOException {
        Path profiles = folder.resolve("my profiles");
        ProcessBuilder mpirun = new ProcessBuilder(
                Mpi.OPEN_MPI.mpirun(),
                "--allow-run-as-root",
                "--oversubscribe",
                "--bind-to",
                "none",
                "--mca",
                "btl",
                "self,vader",
                "-n",
                "2",
                "env",
                "BLUEJAY_PROFILE=" + profiles,
                "LD_PRELOAD=" + Checkout.INSTALLATION.resolve("lib/libbluejay.so"),
                Mpi.OPEN_MPI.compileLoop(),
                "50",
                "0",
                "0",
                "block");
        Running.run(mpirun, Duration.ofMinutes(3)).assertSucceeded();

        assertThat(Launch.command("profile", "--from", "" + profiles)
                        .assertSucceeded()
                        .out())
                .containsPattern("MPI_Alltoall +2 +256 KiB +100 ")
                .contains("Offload could save at most 0.0%", "Blocking calls take");

        Files.writeString(profiles.resolve("profile-1"), "bluejay-profile 1 2 1000\n");
        Result broken = Launch.command("profile", "--from", "" + profiles);
        assertThat(broken.status()).isOne();
        assertThat(broken.err()).contains("profile-1: it is cut short").hasLineCount(1);
    }

    @Test
    @Tag("long")
    void advisesOnCallsThatAreWaitedOnAtOnceBehindLinksAndPassesOnTheStatus() {
        Launch.assumeUserNamespaces();
        Result result = Launch.command(
                "profile", "-n", "2", "--link", "250mbit", "--", Mpi.OPEN_MPI.compileLoop(), "20", "0", "5", "wait");

        assertThat(result.status()).isEqualTo(5);
        assertThat(result.out()).contains("Calls that are waited on at once take");
    }

    @Test
    @Tag("long")
    void saysWhyThereIsNoProfile() {
        Result result = Launch.command("profile", "-n", "1", "--", "true");

        assertThat(result.status()).isOne();
        assertThat(result.err()).startsWith("bluejay: no rank left a profile").hasLineCount(1);
    }
}
