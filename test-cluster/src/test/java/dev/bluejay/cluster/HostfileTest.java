package dev.bluejay.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.harness.SshCluster;
import dev.bluejay.cluster.ranks.Endless;
import dev.bluejay.cluster.ranks.GoodCalls;
import dev.bluejay.cluster.ranks.Straggler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Runs on hosts and DPUs in separate namespaces, behind a real sshd. The tests take turns on one such cluster. */
@Execution(ExecutionMode.SAME_THREAD)
class HostfileTest {
    @TempDir
    static Path folder;

    private static SshCluster cluster;

    @BeforeAll
    static void startMachines() throws IOException {
        cluster = new SshCluster(Files.createDirectory(folder.resolve("machines")));
        Files.writeString(folder.resolve("hosts"), "host1 slots=2\nhost2.cluster.test:2\n");
        Files.writeString(
                folder.resolve("dpus"),
                "host2 tester@dpu2 address=198.19.2.2\nhost1.cluster.test dpu1 address=198.19.1.2\n");
    }

    @AfterEach
    void leavesNothingOnAnyMachine() {
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            assertThat(cluster.processes()).extracting(ProcessHandle::info).isEmpty();
            assertThat(cluster.files()).isEmpty();
        });
    }

    @AfterAll
    static void stopMachines() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void givesEachRankTheDpuOfItsHostWhateverTheMapping() {
        String program = """
                import os, socket, sys
                from mpi4py import MPI
                rank = MPI.COMM_WORLD.rank
                received = bytearray(4)
                MPI.COMM_WORLD.Ialltoall(bytes(4 * rank + peer for peer in range(4)), received).Wait()
                assert list(received) == [4 * peer + rank for peer in range(4)]
                assert os.environ["THREADS"] == "8"
                assert os.environ["LD_PRELOAD"].endswith("libbluejay.so:libm.so.6")
                words = [rank, socket.gethostname(), os.environ["BLUEJAY_SERVERS"]]
                words += [os.getcwd(), os.environ["GREETING"], sys.argv[1:]]
                os.write(1, (" ".join(map(str, words)) + "\\n").encode())
                """;
        Result result = launch(4)
                .options("--servers-per-dpu", "2", "--mode", "always", "--mpirun-args=--map-by node")
                .env("GREETING", "it's `here`")
                .env("THREADS", "1")
                .options("--mpirun-args=-x THREADS=8 -x LD_PRELOAD=libm.so.6")
                .env("BLUEJAY_TRESHOLD", "1")
                .program("/usr/bin/python3", "-c", program, ":", "$(exit 1); *", "--mca")
                .run();

        assertThat(result.assertAllOffloaded().summary()).endsWith("4 of 4 alltoall calls");
        assertThat(result.err())
                .contains("2 DPUs for 2 servers each", "transport ofi+tcp", "did you mean BLUEJAY_THRESHOLD?");
        assertThat(withoutGreetings(result.out()))
                .allMatch(line -> line.matches("[02] host1 ofi.tcp://198.19.1.2:.*|[13] host2 ofi.tcp://198.19.2.2:.*"))
                .allMatch(line -> line.endsWith(folder + " it's `here` [':', '$(exit 1); *', '--mca']"))
                .extracting(line -> line.split(" ", -1)[2])
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    void tellsRanksInAutoOfTheirHostsServersOnceTheyListen() {
        String script = """
                until [ -e "$BLUEJAY_SERVERS_FILE" ]; do sleep 0.1; done
                echo $(hostname) $(sed -n $((BLUEJAY_SERVER_NUMBERS + 1))p "$BLUEJAY_SERVERS_FILE")
                """;
        Result result = launch(4)
                .options("--servers-per-dpu", "2")
                .program("sh", "-c", script)
                .run();

        assertThat(result.assertSucceeded().err()).doesNotContain(Result.TOOK_OVER);
        assertThat(withoutGreetings(result.out()))
                .allMatch(line -> line.matches("host([12]) ofi.tcp://198.19.\\1.2:\\d+"))
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    void runsTheProgramInAutoThoughADpuIsOutOfReach() throws IOException {
        Files.writeString(folder.resolve("half"), "dpu1\nabsent\n");
        try (Running run = Launch.onMachines(3)
                .in(folder)
                .through(cluster.enter())
                .options(SshCluster.options())
                .options("--hostfile", "hosts", "--dpufile", "half")
                .program(Mpi.OPEN_MPI.compileLoop(), "-1", "5", "0")
                .start()) {
            run.awaitErrors(Result.TOOK_OVER);
            Result result = run.finish("\n");

            assertThat(result.assertSucceeded().out()).contains("right");
            assertThat(result.fallback()).contains("cannot reach DPU absent (half:2): ssh");
        }
    }

    @Test
    @Tag("long")
    void leavesNoServerThatWasStillStartingWhenTheProgramEnded() {
        try (Running run = launch(3).program("sh", "-c", "read -r _ || true").start()) {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> !cluster.processesWith("serve").isEmpty());

            assertThat(run.finish("\n").assertSucceeded().err()).doesNotContain(Result.TOOK_OVER);
        }
    }

    @Test
    @Tag("long")
    void finishesTheProgramInAutoWhenAServerIsKilled() {
        try (Running run = launch(3)
                .env("BLUEJAY_THRESHOLD", "1")
                .program(Mpi.OPEN_MPI.compileLoop(), "-1", "5", "0")
                .start()) {
            run.awaitOutput("running");
            cluster.processesWith("--address=198.19.2.2").getFirst().destroyForcibly();
            run.awaitErrors(Result.TOOK_OVER);
            Result result = run.finish("\n");

            assertThat(result.assertSucceeded().out()).contains("right");
            assertThat(result.fallback()).endsWith("server 1: it was ended by signal 9 on dpu2");
            assertThat(result.routes()).containsPattern("[1-9]\\d* staged");
        }
    }

    @Test
    @Tag("long")
    void profilesOnHostsThatHaveNoDpus() {
        ProcessBuilder profile = new ProcessBuilder(cluster.enter()).directory(folder.toFile());
        profile.command().addAll(List.of(Checkout.script("bluejay"), "profile", "-n", "3", "--hostfile", "hosts"));
        profile.command().addAll(List.of(SshCluster.hostOption(), "--", Mpi.OPEN_MPI.compileLoop(), "4", "1", "0"));

        assertThat(Running.run(profile, Duration.ofMinutes(3)).assertSucceeded().out())
                .contains("Alltoall calls of 3 ranks, in ")
                .containsPattern("MPI_Ialltoall +3 +256 KiB +12 .* exchange at loop.c");
    }

    /** The DPUs' login shells find MPICH's mpirun first, too. */
    @Test
    @Tag("long")
    void startsAnMpichProgramWithHydraAndServersWithOpenMpi() throws IOException {
        Path home = folder.resolve("machines/home");
        Path mpirun = Files.createSymbolicLink(home.resolve("mpirun"), Path.of(Mpi.MPICH.mpirun()));
        Files.writeString(home.resolve(".bashrc"), "PATH=$HOME:$PATH\n", StandardOpenOption.APPEND);
        String script = "echo rank $PMI_RANK $(hostname) $BLUEJAY_SERVERS $THREADS; exec \"$0\"";
        Result result;
        try {
            result = Launch.onMachines(4)
                    .in(folder)
                    .through(cluster.enter())
                    .options(SshCluster.dpuOptions())
                    .options("--hostfile", "hosts", "--dpufile", "dpus", "--servers-per-dpu", "2", "--mode", "always")
                    .options("--mpirun", Mpi.MPICH.mpirun(), "--mpirun-args=-genv THREADS 8")
                    .env("THREADS", "1")
                    .env("UCX_TLS", "self,tcp")
                    .env("UCX_NET_DEVICES", "eth0")
                    .program("sh", "-c", script, Mpi.MPICH.compileExample())
                    .run();
        } finally {
            Files.delete(mpirun);
        }

        assertThat(result.assertAllOffloaded().out()).contains("right on 4 of 4 ranks");
        assertThat(result.out().lines().filter(line -> line.startsWith("rank ")))
                .allMatch(line -> line.matches("rank ([01] host1 .*//198.19.1.2|[23] host2 .*//198.19.2.2):.* 8"))
                .extracting(line -> line.split(" ", -1)[3])
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    @Test
    @Tag("long")
    void takesTheHostsOfASlurmAllocationAndDpusByAPattern() {
        Launch launch = Launch.onMachines(3)
                .through(cluster.enter())
                .options(SshCluster.options())
                .options("--dpu-pattern", "{host}-bf", "--dpu-mpirun-args=--tag-output --timestamp-output")
                .env("SLURM_JOB_NODELIST", "host[1-2]")
                .env("SLURM_TASKS_PER_NODE", "2,1");

        Cases.assertPass(launch, GoodCalls.class, "unevenCounts", "dataArrivesWithNoCall")
                .assertAllOffloaded();
    }

    @Test
    @Tag("long")
    void showsTheSecretOnNoCommandLineAndLeavesNothingWhenKilled() {
        // The program pays no heed to mpirun's signals, and has a child that mpirun does not know.
        String program = "trap '' TERM; setsid sleep 600 & echo $BLUEJAY_SECRET ready; wait";
        try (Running run = launch(2)
                .options("--mpirun-args=--map-by node", "--mode", "always")
                .program("sh", "-c", program)
                .start()) {
            String secret =
                    withoutGreetings(run.awaitOutput("ready")).getFirst().split(" ", -1)[0];
            List<ProcessHandle> local = run.handle().descendants().toList();
            assertThat(secret).hasSize(32);
            assertThat(cluster.processesWith("serve")).hasSize(2);
            assertThat(cluster.files()).hasSizeGreaterThanOrEqualTo(5);
            assertThat(Stream.concat(local.stream(), cluster.processes().stream())
                            .map(HostfileTest::commandLine))
                    .anyMatch(line -> line.contains("sleep"))
                    .noneMatch(line -> line.contains(secret));

            run.handle().destroyForcibly();

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> local.stream()
                            .allMatch(process -> commandLine(process).isEmpty()));
        }
    }

    @Test
    @Tag("long")
    void showsTheServersOfAllDpusInStatusAndInOneTrace() throws IOException {
        ProcessBuilder status = new ProcessBuilder(cluster.enter());
        status.command().addAll(List.of(Checkout.script("bluejay"), "status"));
        try (Running run =
                launch(3).options("--trace", "trace.json").java(Straggler.class).start()) {
            run.awaitOutput("holding");

            assertThat(Running.run(status, Duration.ofMinutes(1))
                            .assertSucceeded()
                            .out())
                    .contains(" dpu1 ", " dpu2 ", "for rank 2 to post");
            run.finish("go\n").assertAllOffloaded();
        }
        assertThat(Files.readString(folder.resolve("trace.json")))
                .contains("server 0 on dpu1", "server 1 on dpu2", "\"exchange\"");
    }

    @Test
    @Tag("long")
    void namesAServerThatIsKilled() {
        try (Running run = launch(3).java(Endless.class).start()) {
            run.awaitOutput("rank 2 is");
            cluster.processesWith("--address=198.19.2.2").getFirst().destroyForcibly();

            run.finish("").assertFirstLoss("server 1: it was ended by signal 9 on dpu2");
        }
    }

    @Test
    void namesEveryDpuThatIsOutOfReachOrOfAnotherVersionBeforeTheProgramStarts() throws IOException {
        Path command = Files.createDirectories(folder.resolve("old/bin")).resolve("bluejay");
        Files.writeString(command, "#!/bin/sh\necho bluejay 0.0.1\n");
        Files.setPosixFilePermissions(command, PosixFilePermissions.fromString("rwx------"));
        Files.writeString(folder.resolve("bad"), "dpu1\nabsent\n");

        Result result = Launch.onMachines(4)
                .in(folder)
                .through(cluster.enter())
                .options("--hostfile", "hosts", "--dpufile", "bad", "--dpu-prefix", folder + "/old")
                .options("--mode", "always")
                .program("echo", "started")
                .run();

        Result doctor = doctor("--dpufile", "bad", "--dpu-prefix", folder + "/old");

        assertThat(doctor.status()).isOne();
        assertThat(doctor.out())
                .contains(
                        "FAIL machines: DPU dpu1 (bad:1) has bluejay 0.0.1",
                        "FAIL machines: cannot reach DPU absent (bad:2)");
        assertThat(result.status()).isOne();
        assertThat(result.out()).isEmpty();
        assertThat(result.err())
                .contains(
                        "bluejay: DPU dpu1 (bad:1) has bluejay 0.0.1", "bluejay: cannot reach DPU absent (bad:2): ssh")
                .hasLineCount(2);
    }

    @Test
    @Tag("long")
    void measuresWithTheSamePlacement() {
        ProcessBuilder bench = new ProcessBuilder(cluster.enter()).directory(folder.toFile());
        bench.command().addAll(List.of(Checkout.script("bluejay"), "bench"));
        bench.command().addAll(List.of(SshCluster.options()));
        String options = "--hostfile hosts --dpufile dpus --sizes 64KiB --samples 2 --no-java --no-app";
        bench.command().addAll(List.of(options.split(" ", -1)));

        assertThat(Running.run(bench, Duration.ofMinutes(3)).assertSucceeded().out())
                .contains("with remote DPUs", "2 ranks on 2 hosts", "each by its own clock")
                .containsPattern("Bluejay +yes")
                .doesNotContain("emulated");
    }

    @Test
    @Tag("long")
    void hasTheDoctorCheckEveryMachineAndATransfer() {
        String[] options = Stream.concat(Stream.of(SshCluster.options()), Stream.of("--dpufile", "dpus"))
                .toArray(String[]::new);

        assertThat(doctor(options).assertSucceeded().out())
                .contains(
                        "host host1", "host host2", "DPU dpu1", "DPU tester@dpu2", "OK   MPI bindings", "at 198.19.1.2")
                .contains("OK   transfer: an alltoall was offloaded over ofi+tcp");
    }

    private static Result doctor(String... options) {
        ProcessBuilder doctor = new ProcessBuilder(cluster.enter()).directory(folder.toFile());
        doctor.command().addAll(List.of(Checkout.script("bluejay"), "doctor", "--hostfile", "hosts"));
        doctor.command().addAll(List.of(options));
        return Running.run(doctor, Duration.ofMinutes(4));
    }

    private static Launch launch(int ranks) {
        return Launch.onMachines(ranks)
                .in(folder)
                .through(cluster.enter())
                .options(SshCluster.options())
                .options("--hostfile", "hosts", "--dpufile", "dpus");
    }

    /** mpirun passes on what the hosts' login scripts print. */
    private static List<String> withoutGreetings(String output) {
        return output.lines().filter(line -> !line.startsWith("Welcome")).toList();
    }

    /** Empty for a process that has ended. */
    private static String commandLine(ProcessHandle process) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }
}
