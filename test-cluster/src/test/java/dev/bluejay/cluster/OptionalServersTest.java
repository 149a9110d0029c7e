package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In {@code auto}, the program neither waits for its servers nor ends with them. */
class OptionalServersTest {
    /** Enough for the launcher's JVM, and less than a server's starts with. */
    private static final String SMALL_HEAP = "-Xmx24m";

    private static String loop;

    @BeforeAll
    static void compile() {
        loop = Mpi.OPEN_MPI.compileLoop();
    }

    @Test
    void tellsARunningProgramOfItsServers() {
        String script = """
                echo "[$BLUEJAY_SERVERS] $BLUEJAY_SERVER_NUMBERS"
                : >"$BLUEJAY_SERVERS_FILE.wanted"
                until [ -e "$BLUEJAY_SERVERS_FILE" ]; do sleep 0.1; done
                cat "$BLUEJAY_SERVERS_FILE"
                """;
        Result result = Launch.of(1, 2)
                .env("BLUEJAY_SERVERS", "local://stale")
                .program("sh", "-c", script)
                .run();

        assertThat(result.assertSucceeded().out()).matches("\\[] 0,1\n(local://\\w+\n){2}");
        assertThat(result.err()).hasLineCount(2);
    }

    /** Were they waited for, they would cost the run a warning. */
    @Test
    void endsWithoutServersThatAreStillStartingAndLeavesNone() {
        try (Running run = Launch.of(1, 2)
                .program("sh", "-c", ": >\"$BLUEJAY_SERVERS_FILE.wanted\"; read -r _")
                .start()) {
            run.awaitServers(2);
            signal("STOP", run.server(1));
            List<ProcessHandle> processes = run.handle().descendants().toList();

            assertThat(run.finish("\n").assertSucceeded().err()).hasLineCount(2);
            assertGone(processes);
        }
    }

    @Test
    void warnsOnceOfServersThatCannotStartAndPassesOnTheStatus() {
        try (Running run = Launch.of(2, 2)
                .env("JAVA_TOOL_OPTIONS", SMALL_HEAP)
                .program("sh", "-c", ": >\"$BLUEJAY_SERVERS_FILE.wanted\"; exec \"$0\" -1 5 7", loop)
                .start()) {
            run.awaitErrors(Result.TOOK_OVER);
            Result result = run.finish("\n");

            assertThat(result.status()).isEqualTo(7);
            assertThat(result.out()).contains("right");
            assertThat(result.fallback()).contains("the servers did not start", "heap size");
            assertThat(result.offloaded()).isZero();
        }
    }

    @Test
    @Tag("long")
    void warnsOnlyOnceWhereAThresholdWouldHaveRanksWaitForThem() {
        Result result = Launch.of(2, 2)
                .env("JAVA_TOOL_OPTIONS", SMALL_HEAP)
                .env("BLUEJAY_THRESHOLD", "1")
                .program(loop, "3", "0", "0")
                .run();

        assertThat(result.assertSucceeded().err()).containsOnlyOnce("did not start");
    }

    @Test
    @Tag("long")
    void stillFailsInAlwaysIfTheyCannotStart() {
        Result result = Launch.of(2, 2)
                .env("JAVA_TOOL_OPTIONS", SMALL_HEAP)
                .options("--mode", "always")
                .program("echo", "started")
                .run();

        assertThat(result.status()).isOne();
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("the servers did not start").doesNotContain(Result.TOOK_OVER);
    }

    @ParameterizedTest
    @CsvSource("KILL, 1, server 1: it was ended by signal 9")
    void finishesTheProgramAfterTheLossOfAServer(String signal, int server, String cause) {
        try (Running run = Launch.of(3, 2)
                .options("--peer-timeout", "5")
                .env("BLUEJAY_THRESHOLD", "1")
                .program(loop, "-1", "5", "0")
                .start()) {
            run.awaitOutput("running");
            List<ProcessHandle> processes = run.handle().descendants().toList();
            signal(signal, run.server(server));
            run.awaitErrors(Result.TOOK_OVER);
            Result result = run.finish("\n");

            assertThat(result.assertSucceeded().out()).contains("right");
            assertThat(result.fallback()).contains(cause);
            assertThat(result.routes()).containsPattern("[1-9]\\d* staged");
            assertThat(result.summary()).containsPattern("after a loss|redone by the host");
            assertGone(processes);
        }
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"STOP, 0, server 0: it did not answer", "STOP, 1, server 1: it did not answer", "TERM, 0, server 0: "})
    void finishesTheProgramAfterOtherLosses(String signal, int server, String cause) {
        finishesTheProgramAfterTheLossOfAServer(signal, server, cause);
    }

    @Test
    @Tag("long")
    void writesTheTraceOfAProgramThatEndsAtOnce(@TempDir Path folder) {
        Path trace = folder.resolve("trace.json");

        Launch.of(1, 2)
                .options("--trace", trace.toString())
                .program("true")
                .run()
                .assertSucceeded();

        assertThat(trace).content().contains("server 0", "server 1");
    }

    @Test
    @Tag("long")
    void answersStatusFromTheProgramsStartOn(@TempDir Path folder) {
        String status = "until \"$0\" status; do sleep 0.1; done";
        Result result = Launch.of(1, 2)
                .env("BLUEJAY_RUN_DIR", folder.toString())
                .program("env", "-u", "LD_PRELOAD", "sh", "-c", status, Checkout.script("bluejay"))
                .run();

        assertThat(result.assertSucceeded().out()).contains("sessions").containsPattern("(?m)^ +1 ");
    }

    @Test
    @Tag("long")
    void saysThatAProgramWaitsAtOnce() {
        Result result = Launch.of(2, 2).program(loop, "100", "0", "0", "wait").run();

        assertThat(result.assertSucceeded().err())
                .contains("bluejay: not offloaded: the program waits at once; put work between");
        assertThat(result.summary()).startsWith("bluejay: offloaded 0 of 200 alltoall calls (");
    }

    private static void signal(String name, ProcessHandle process) {
        Running.run(new ProcessBuilder("sh", "-c", "kill -s $0 $1", name, "" + process.pid()), Duration.ofSeconds(30))
                .assertSucceeded();
    }

    /** A process that has ended has no command, even before anyone has reaped it. */
    private static void assertGone(List<ProcessHandle> processes) {
        await().untilAsserted(() -> assertThat(processes)
                .allMatch(process -> process.info().command().isEmpty()));
    }
}
