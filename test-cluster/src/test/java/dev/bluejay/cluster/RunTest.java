package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Endless;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How {@code bluejay run} starts and ends a program. */
class RunTest {
    @TempDir
    Path temporary;

    @Test
    void passesOnArgumentsEnvironmentFolderInputAndOutput() throws IOException {
        String script = "pwd -P; echo \"$GREETING\"; printf '[%s]' \"$@\"; cat; echo trouble >&2";
        Launch launch = Launch.of(1, 1)
                .options("--quiet")
                .env("GREETING", "good day")
                .in(temporary)
                .program("sh", "-c", script, "sh", ":", "--mca", "it's", "", "$HOME", "@file");

        try (Running run = launch.start()) {
            assertThat(run.finish("typed\n"))
                    .isEqualTo(new Result(
                            0,
                            temporary.toRealPath() + "\ngood day\n[:][--mca][it's][][$HOME][@file]typed\n",
                            "trouble\n"));
        }
    }

    @Test
    void keepsLettersBeyondAsciiAndTheLocaleItself() {
        // The shell makes the letter, since this JVM's own locale may be ASCII.
        Launch launch = Launch.of(1, 1)
                .options("--mode", "off")
                .env("LC_ALL", "C")
                .through("sh", "-c", "exec \"$@\" \"$(printf 'caf\\303\\251')\"", "sh")
                .program("sh", "-c", "echo $0 $LC_ALL");

        assertThat(launch.run().assertSucceeded().out()).isEqualTo("caf\u00e9 C\n");
    }

    @Test
    void givesAJarTheClient() {
        String jar = temporary.resolve("app.jar").toString();
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(
                        System.out,
                        System.err,
                        "-cfe",
                        jar,
                        GoodCalls.class.getName(),
                        "-C",
                        Checkout.TEST_CLASSES.toString(),
                        "dev");

        Launch.of(2, 2)
                .options("--no-preload")
                .program("java", "-jar", jar, "nullBuffers")
                .run()
                .assertAllOffloaded();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 42})
    void passesOnTheStatusAndLeavesNothing(int status) throws IOException {
        Launch launch = Launch.of(1, 2)
                .env("TMPDIR", temporary.toString())
                .program("sh", "-c", ": >\"$BLUEJAY_SERVERS_FILE.wanted\"; echo ready; read -r _; exit " + status);

        try (Running run = launch.start()) {
            run.awaitOutput("ready");
            run.awaitServers(2);
            Traces traces = new Traces(run);

            assertThat(run.finish("\n").status()).isEqualTo(status);
            traces.assertGone();
        }
    }

    /** A terminal sends its signal to the launcher and both mpiruns; {@code kill} sends it to the launcher alone. */
    @ParameterizedTest(name = "{0}, children too: {1}, {3}")
    @CsvSource({"INT,true,130,--verbose", "KILL,false,137,--link=4gbit"})
    void leavesNothingAfterASignal(String signal, boolean childrenToo, int status, String option) throws IOException {
        Launch launch = Launch.of(2, 2)
                .env("TMPDIR", temporary.toString())
                .through("env", "--default-signal=INT")
                .options(option)
                .java(Endless.class);

        try (Running run = launch.start()) {
            run.awaitOutput("rank 1 is");
            Traces traces = new Traces(run);
            List<String> command = Stream.concat(
                            Stream.of(
                                    "sh",
                                    "-c",
                                    "kill -s \"$0\" \"$@\"",
                                    signal,
                                    "" + run.handle().pid()),
                            run.handle().children().filter(_ -> childrenToo).map(child -> "" + child.pid()))
                    .toList();
            Running.run(new ProcessBuilder(command), Duration.ofSeconds(10)).assertSucceeded();

            assertThat(run.finish("").status()).isEqualTo(status);
            await().atMost(Duration.ofSeconds(30)).untilAsserted(traces::assertGone);
        }
    }

    @Tag("long")
    @ParameterizedTest(name = "{0}, children too: {1}, {3}")
    @CsvSource({"INT,false,130,--quiet", "TERM,false,143,--quiet", "KILL,false,137,--quiet", "INT,true,130,--link=4gbit"
    })
    void leavesNothingAfterOtherSignals(String signal, boolean childrenToo, int status, String option)
            throws IOException {
        leavesNothingAfterASignal(signal, childrenToo, status, option);
    }

    /** Neither ssh nor mpirun exists, and no name server would know these names. */
    @Test
    void printsThePlanOfADryRunAndContactsNothing() throws IOException {
        Files.writeString(temporary.resolve("hosts"), "a.invalid slots=2\nb.invalid slots=2\n");
        Files.writeString(temporary.resolve("dpus"), "a x.invalid address=192.0.2.1\nb me@y.invalid\n");

        Result result = Launch.onMachines(3)
                .in(temporary)
                .options("--hostfile", "hosts", "--dpufile", "dpus", "--dry-run", "--servers-per-dpu", "2")
                .options("--ssh", "/no/ssh", "--mpirun", "/no/mpirun", "--mpirun-args=-x 'A=b c'")
                .options("--dpu-mpirun", "/vendor/mpirun", "--dpu-mpirun-args=--mca pml ucx", "--dpu-prefix", "/arm")
                .program("./app", "in put")
                .run();

        assertThat(result.assertSucceeded().err()).isEmpty();
        assertThat(result.out())
                .contains(
                        "ranks 0-1: host a.invalid, DPU x.invalid at 192.0.2.1\n",
                        "rank 2: host b.invalid, DPU me@y.invalid\n",
                        "/vendor/mpirun -n 4 --host x.invalid:2,y.invalid:2 --bind-to none --mca pml ucx /bin/sh",
                        "/arm/bin/bluejay serve",
                        "/no/mpirun -n 3 --host a.invalid:2,b.invalid:1 -x 'A=b c' /bin/sh",
                        "./app 'in put'");
    }

    @Test
    @Tag("long")
    void runsTwiceAtOnce() {
        try (Running first = Launch.of(2, 2).java(Endless.class).start()) {
            first.awaitOutput("rank 1 is");

            Cases.assertPass(Launch.of(2, 2), GoodCalls.class, "sizes").assertAllOffloaded();
            assertThat(first.handle().isAlive()).isTrue();
        }
    }

    @Test
    @Tag("long")
    void failsEveryRankWhenOneIsKilled() {
        try (Running run = survivors().start()) {
            Matcher victim = Pattern.compile("rank 2 is process (\\d+)\n").matcher(run.awaitOutput("rank 2 is"));
            assertThat(victim.find()).isTrue();
            ProcessHandle.of(Long.parseLong(victim.group(1))).orElseThrow().destroyForcibly();

            Result result = run.finish("");
            assertThat(result.out()).contains("rank 0 saw: rank 2 was lost", "rank 1 saw: rank 2 was lost");
            result.assertFirstLoss("rank 2: ");
        }
    }

    @Test
    @Tag("long")
    void failsEveryRankWhenAServerIsKilled() {
        try (Running run = survivors().start()) {
            run.awaitOutput("rank 2 is");
            run.server(1).destroyForcibly();

            Result result = run.finish("");
            assertThat(result.out())
                    .contains("rank 0 saw: the server at", "rank 1 saw: the server at", "rank 2 saw: the server at");
            result.assertFirstLoss("server 1: it was ended by signal 9");
        }
    }

    /** The runs wait side by side, and the second can only be ended after the first one's time is up too. */
    @Test
    @Tag("long")
    void endsAProgramWhoseServersFailedUnlessItHasFinalized() {
        String start = "from mpi4py import MPI; print('ready', flush=True); input(); ";
        try (Running finalized = python(start + "MPI.Finalize(); print('alone', flush=True); input()");
                Running stranded = python(start)) {
            finalized.awaitOutput("ready");
            stranded.awaitOutput("ready");
            finalized.server(0).destroyForcibly();
            finalized.tell("");
            finalized.awaitOutput("alone");
            stranded.server(0).destroyForcibly();

            await().atMost(Duration.ofMinutes(1)).until(() -> !stranded.handle().isAlive());
            assertThat(stranded.finish("").assertFirstLoss("server 0: ").err()).contains("ending the program");
            assertThat(finalized.handle().isAlive()).isTrue();
            assertThat(finalized.finish("\n").assertFirstLoss("server 0: ").err())
                    .doesNotContain("ending the program");
        }
    }

    private static Running python(String program) {
        return Launch.of(1, 1)
                .options("--mode", "always")
                .program("/usr/bin/python3", "-c", program)
                .start();
    }

    /** mpirun would otherwise end the other ranks before they could say what they saw. */
    private static Launch survivors() {
        return Launch.of(3, 2).env("OMPI_MCA_orte_enable_recovery", "1").java(Endless.class);
    }

    /** The processes and the folder of a run that is under way. */
    private final class Traces {
        private final List<ProcessHandle> processes;
        private final Path folder;

        Traces(Running run) {
            processes = run.handle().descendants().toList();
            List<String> mpirun = List.of(run.descendantsWith("--bind-to")
                    .getFirst()
                    .info()
                    .arguments()
                    .orElseThrow());
            folder = Path.of(mpirun.getLast()).getParent();
            assertThat(run.descendantsWith("serve")).hasSize(2);
            assertThat(folder).isDirectory();
        }

        void assertGone() throws IOException {
            for (ProcessHandle process : processes) {
                // A process that has ended has no command, even before anyone has reaped it.
                assertThat(process.info().command())
                        .as("process %d", process.pid())
                        .isEmpty();
            }
            assertThat(folder).doesNotExist();
            try (Stream<Path> files = Files.list(temporary)) {
                assertThat(files).isEmpty();
            }
        }
    }
}
