package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpirun;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.ExchangeContract;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both ways for servers to call MPI, and how one is chosen. */
class ExchangeTest {
    private static final Path OPENMPI5 = Checkout.ROOT.resolve(".cache/openmpi5");
    private static final String FOREIGN = "through the Foreign Function API, since ";

    /** An Open MPI, as bin/bluejay finds it for the ranks of this mpirun. */
    private record OpenMpi(String mpirun, String folder, String jar) {
        static OpenMpi of(String mpirun, String pathOfRanks) {
            String find = "source \"$0/libexec/find-mpi.sh\"; find_mpi_folder; find_mpi_jar \"$0\";"
                    + " printf '%s\\n' \"$mpi_folder\" \"$mpi_jar\"";
            String home = Checkout.INSTALLATION.toString();
            List<String> lines = runRanks(mpirun, 1, List.of("env", "PATH=" + pathOfRanks, "bash", "-c", find, home))
                    .assertSucceeded()
                    .out()
                    .lines()
                    .toList();
            return new OpenMpi(mpirun, lines.get(0), lines.get(1));
        }

        static OpenMpi ofMachine() {
            return of("mpirun", System.getenv("PATH"));
        }

        static OpenMpi five() {
            return of(mpirun5(), System.getenv("PATH"));
        }

        OpenMpi withoutJar() {
            return new OpenMpi(mpirun, folder, "");
        }
    }

    @Test
    void mpiJarIsTheDefaultAndKeepsTheContract() {
        assertThat(passContract(OpenMpi.ofMachine(), "allocatesNothingForAChunk"))
                .endsWith("through mpi.jar");
    }

    @Test
    void theForeignFunctionApiStandsInForAMissingJarAndKeepsTheContract() {
        assertThat(passContract(OpenMpi.ofMachine().withoutJar()))
                .endsWith(FOREIGN + "there is no mpi.jar for this Open MPI");
    }

    @Test
    @Tag("long")
    void theForeignFunctionApiKeepsTheContractOnOpenMpi5() {
        assertThat(passContract(OpenMpi.five()))
                .startsWith("Open MPI v5.")
                .endsWith(FOREIGN + "this Open MPI has no libmpi_java");
    }

    @Test
    void forcingAMissingJarFailsWithTheRemedy() {
        Result result = runContract(OpenMpi.ofMachine().withoutJar(), "jar");

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("cannot use mpi.jar, since there is no mpi.jar", "--enable-mpi-java");
    }

    @Test
    void ranksGetTheLibmpiOfTheirMpirunWhateverIsOnThePath() throws IOException {
        OpenMpi five = OpenMpi.five();

        assertThat(five.folder()).isEqualTo(OPENMPI5.resolve("lib").toRealPath().toString());
        assertThat(five.jar()).as("our mpi.jar is for another Open MPI").isEmpty();
        assertThat(OpenMpi.of("mpirun", OPENMPI5.resolve("bin") + ":" + System.getenv("PATH")))
                .isEqualTo(OpenMpi.ofMachine());
    }

    @Test
    @Tag("long")
    void aVariableForcesTheForeignFunctionApi() {
        Launch launch = Launch.of(2, 2).env("BLUEJAY_EXCHANGE", "ffi").options("--verbose");

        assertThat(Cases.assertPass(launch, GoodCalls.class, "unevenCounts")
                        .assertAllOffloaded()
                        .err())
                .contains(FOREIGN + "BLUEJAY_EXCHANGE is ffi");
    }

    @Test
    void aMistakeInTheVariableIsNamed() {
        Result result =
                Launch.of(1, 1).env("BLUEJAY_EXCHANGE", "jni").program("true").run();

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("bluejay: BLUEJAY_EXCHANGE must be auto, jar or ffi, not 'jni'");
    }

    /** Servers are started by the mpirun on the PATH, and the program's Java ranks need the machine's. */
    @Test
    @Tag("long")
    void serversOnOpenMpi5GiveTheRightBytes(@TempDir Path folder) throws IOException {
        Path mpirun = Files.writeString(folder.resolve("mpirun"), "#!/bin/sh\nexec '" + mpirun5() + "' \"$@\"\n");
        Files.setPosixFilePermissions(mpirun, PosixFilePermissions.fromString("rwx------"));
        Launch launch = Launch.of(5, 3)
                .env("PATH", folder + ":" + System.getenv("PATH"))
                .options("--verbose", "--mpirun", "/usr/bin/mpirun");

        Result result =
                Cases.assertPass(launch, GoodCalls.class, Cases.of(GoodCalls.class, "hugeBlocks", "gigabyteBuffer"));

        assertThat(result.assertAllOffloaded().err())
                .containsPattern("server 2 calls Open MPI v5\\..* " + FOREIGN + "this Open MPI has no libmpi_java");
    }

    /** Returns how the exchange describes itself. */
    private static String passContract(OpenMpi mpi, String... except) {
        String[] cases = Cases.of(ExchangeContract.class, except);
        List<String> lines =
                runContract(mpi, "auto", cases).assertSucceeded().out().lines().toList();
        assertThat(lines.subList(1, lines.size()))
                .isNotEmpty()
                .map(line -> line.replace("passed ", ""))
                .containsExactly(cases);
        return lines.getFirst();
    }

    private static Result runContract(OpenMpi mpi, String binding, String... cases) {
        String classPath = String.join(":", Checkout.TEST_CLASSES.toString(), Checkout.INSTALLATION + "/lib/*");
        ProcessBuilder java = new ProcessBuilder(
                Checkout.JAVA,
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.library.path=" + mpi.folder(),
                "--class-path=" + classPath + (mpi.jar().isEmpty() ? "" : ":" + mpi.jar()),
                ExchangeContract.class.getName(),
                binding,
                mpi.folder());
        java.command().addAll(List.of(cases));
        return runRanks(mpi.mpirun(), 3, java.command());
    }

    private static Result runRanks(String mpirun, int ranks, List<String> command) {
        ProcessBuilder job = Mpirun.of(mpirun, ranks, command);
        job.environment().putAll(Map.of("UCX_ERROR_SIGNALS", "", "IPATH_NO_BACKTRACE", "1", "HFI_NO_BACKTRACE", "1"));
        return Running.run(job, Duration.ofMinutes(3));
    }

    private static String mpirun5() {
        Path mpirun = OPENMPI5.resolve("bin/mpirun");
        assumeTrue(
                Files.isExecutable(mpirun),
                "there is no Open MPI 5 in .cache: scripts/test installs it where there is micromamba");
        return mpirun.toString();
    }
}
