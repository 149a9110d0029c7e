package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code run} with the launcher of each MPI. Under another's, each rank would run alone. */
class LaunchersTest {
    private static final String ALL_RIGHT = "right on 4 of 4 ranks";

    @TempDir
    Path folder;

    @Test
    void offloadsAnMpichProgramWithMpichFirstOnThePath() throws IOException {
        assertOffloads(withMpichFirst(Launch.of(4, 2)), Mpi.MPICH);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_5", "MPICH", "MPICH_5"})
    void findsTheLauncherOfAProgramsMpi(Mpi mpi) {
        assertOffloads(Launch.of(4, 2), mpi);
    }

    @Test
    @Tag("long")
    void keepsOpenMpiProgramsAndJavaOnOpenMpiWithMpichFirstOnThePath() throws IOException {
        assertOffloads(withMpichFirst(Launch.of(4, 2)), Mpi.OPEN_MPI);
        Cases.assertPass(withMpichFirst(Launch.of(2, 2)), GoodCalls.class, "sizes")
                .assertAllOffloaded();
    }

    @Test
    @Tag("long")
    void keepsASitesWrapperOfTheProgramsFamily() throws IOException {
        Path wrapper = Files.writeString(
                folder.resolve("mpirun"),
                "#!/bin/sh\necho wrapped \"$1\" >&2\nexec " + Mpi.MPICH.mpirun() + " \"$@\"\n");
        Files.setPosixFilePermissions(wrapper, PosixFilePermissions.fromString("rwx------"));

        assertThat(assertOffloads(Launch.of(4, 2).env("PATH", path()), Mpi.MPICH)
                        .err())
                .containsOnlyOnce("wrapped -n");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({
        "MPICH, --link 4gbit",
        "MPICH, --host-link unshaped",
        "MPICH, --link 4gbit --dpu-link 4gbit",
        "MPICH_5, --link 4gbit",
        "OPEN_MPI_5, --link 4gbit"
    })
    void offloadsBehindLinks(Mpi mpi, String options) {
        Launch.assumeUserNamespaces();

        assertOffloads(Launch.of(4, 2).options(options.split(" ", -1)), mpi);
    }

    /** A node's ranks hold 2 MiB of the matrix for the other's. If they shared no memory, as much would cross lo. */
    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI", "MPICH", "MPICH_5"})
    void sendsUcxsTrafficOverTheLinksBetweenNodesAlone(Mpi mpi) {
        Launch.assumeUserNamespaces();
        String script = "\"$0\" && awk '/lo:|eth0:/ { print $1, $10 }' /proc/net/dev";

        Result result = Launch.of(4, 2)
                .options("--link", "4gbit", "--mode", "off", "--mpirun", mpi.mpirun())
                .env("OMPI_MCA_pml", "ucx")
                .program("sh", "-c", script, mpi.compileExample())
                .run();

        assertThat(result.assertSucceeded().out()).contains(ALL_RIGHT);
        assertThat(bytesSent(result, "eth0: ")).hasSize(4).allMatch(bytes -> bytes > 1 << 20);
        assertThat(bytesSent(result, "lo: ")).hasSize(4).allMatch(bytes -> bytes < 1 << 18);
    }

    @Test
    @Tag("long")
    void passesOnInputVariablesAndStatusUnderHydra() {
        String script = "[ $PMI_RANK != 0 ] || { read -r line; echo \"$line $GREETING $1\"; exit 7; }";
        Launch launch = underHydra().env("GREETING", "it's `here`").program("sh", "-c", script, "sh", ": -n");

        try (Running run = launch.start()) {
            Result result = run.finish("hello\n");

            assertThat(result.out()).isEqualTo("hello it's `here` : -n\n");
            assertThat(result.status()).isEqualTo(7);
        }
    }

    @Test
    @Tag("long")
    void leavesNoProcessOfHydraWhenKilled() {
        try (Running run =
                underHydra().program("sh", "-c", "echo ready; exec sleep 600").start()) {
            run.awaitOutput("ready\nready");
            List<ProcessHandle> processes = run.handle().descendants().toList();

            run.handle().destroyForcibly();

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> processes.stream()
                            .allMatch(process -> process.info().command().isEmpty()));
        }
    }

    @Test
    void refusesAJavaProgramUnderHydra() {
        Result result = underHydra().program("java", "Main").run();

        assertThat(result.status()).isOne();
        assertThat(result.err()).startsWith("bluejay: a Java program needs Open MPI");
    }

    private static Result assertOffloads(Launch launch, Mpi mpi) {
        Result result =
                launch.options("--mode", "always").program(mpi.compileExample()).run();
        assertThat(result.assertAllOffloaded().out()).contains(ALL_RIGHT);
        return result;
    }

    private static Launch underHydra() {
        return Launch.of(2, 2).options("--mpirun", Mpi.MPICH.mpirun());
    }

    private Launch withMpichFirst(Launch launch) throws IOException {
        Files.deleteIfExists(folder.resolve("mpirun"));
        Files.createSymbolicLink(folder.resolve("mpirun"), Path.of(Mpi.MPICH.mpirun()));
        return launch.env("PATH", path());
    }

    private String path() {
        return folder + ":" + System.getenv("PATH");
    }

    private static List<Long> bytesSent(Result result, String device) {
        return result.out()
                .lines()
                .filter(line -> line.startsWith(device))
                .map(line -> Long.valueOf(line.substring(device.length())))
                .toList();
    }
}
