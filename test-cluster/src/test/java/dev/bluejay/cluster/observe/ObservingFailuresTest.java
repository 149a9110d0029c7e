package dev.bluejay.cluster.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpirun;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Straggler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Status, traces and metrics when collectors, servers and files are not as they should be. */
class ObservingFailuresTest {
    @TempDir
    private Path runs;

    @TempDir
    private Path folder;

    @Test
    @Tag("long")
    void aCollectorThatIsDownCostsOneWarning() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            assertOneWarning(notListening.getLocalPort());
        }
    }

    @Test
    @Tag("long")
    void aCollectorThatNeverAnswersCostsOneWarning() throws IOException {
        try (ServerSocket stalled = Probes.listen(0)) {
            assertOneWarning(stalled.getLocalPort());
        }
    }

    @Test
    void statusNamesAServerThatDoesNotAnswerAndTidiesUpAfterOneThatWasKilled() throws IOException {
        try (Running servers = new Running(serve(2), Probes.DEADLINE)) {
            servers.awaitOutput("server 0 listens");
            servers.awaitOutput("server 1 listens");
            ProcessHandle first = servers.server(0);
            ProcessHandle second = servers.server(1);
            Probes.run(new ProcessBuilder("sh", "-c", "kill -STOP " + second.pid()))
                    .assertSucceeded();

            Result status = Probes.run(Probes.status(runs, "" + first.pid()));
            assertThat(status.status()).isOne();
            assertThat(status.out())
                    .containsPattern("\n +0 ")
                    .contains("server 1 does not answer")
                    .doesNotContain("sesame");
            assertThat(Files.readString(folder.resolve("classes-" + first.pid())))
                    .contains("status.StatusQueries")
                    .doesNotContain("io.prometheus", "io.opentelemetry", "observe.Recorder ");

            first.destroyForcibly();
            second.destroyForcibly();
            servers.finish("");
        }
        assertThat(runs).isNotEmptyDirectory();
        assertThat(Probes.run(Probes.status(runs)).err()).contains("you have no run");
        assertThat(runs).isEmptyDirectory();
    }

    @Test
    @Tag("long")
    void statusListsSeveralRunsToChooseFrom() {
        try (Running one = new Running(serve(1), Probes.DEADLINE);
                Running other = new Running(serve(1), Probes.DEADLINE)) {
            one.awaitOutput("listens");
            other.awaitOutput("listens");

            Result status = Probes.run(Probes.status(runs));
            assertThat(status.status()).isOne();
            assertThat(status.err())
                    .contains(
                            "you have 2 runs",
                            one.server(0).pid() + "  bluejay serve",
                            other.server(0).pid() + "  bluejay serve");
        }
        assertThat(runs).isEmptyDirectory();
    }

    @Test
    void refusesToOverwriteAFileWithATrace() throws IOException {
        Path trace = Files.writeString(folder.resolve("trace.json"), "precious");

        Result result = Launch.of(1, 1)
                .options("--trace", trace.toString())
                .program("echo", "ran")
                .run();

        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("it exists; remove it");
        assertThat(result.out()).isEmpty();
        assertThat(trace).hasContent("precious");
    }

    @Test
    void saysThatThePortForMetricsIsTaken() throws IOException {
        try (ServerSocket taken = Probes.listen(0)) {
            Result result = Probes.run(serve(1, "--metrics", "" + taken.getLocalPort()));

            assertThat(result.status()).isNotZero();
            assertThat(result.err())
                    .contains("bluejay: cannot serve metrics at 127.0.0.1, port " + taken.getLocalPort());
        }
    }

    private void assertOneWarning(int port) {
        Result result = Launch.of(2, 2)
                .env("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:" + port)
                // A server that waited for this would be ended, and fail the run.
                .env("OTEL_EXPORTER_OTLP_TIMEOUT", "600000")
                .options("--quiet")
                .java(Straggler.class)
                .run();

        assertThat(result.assertSucceeded().err().lines())
                .singleElement()
                .asString()
                .contains("WARN spans are being lost");
    }

    private ProcessBuilder serve(int servers, String... options) {
        ProcessBuilder mpirun = Mpirun.of(
                servers, Checkout.script("bluejay"), "serve", "--transport", "local", "--peer-timeout", "300");
        mpirun.command().addAll(List.of(options));
        mpirun.environment().put("BLUEJAY_RUN_DIR", runs.toString());
        mpirun.environment().put("JDK_JAVA_OPTIONS", "-Xlog:class+load:file=" + folder.resolve("classes-%p"));
        return mpirun;
    }
}
