package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Endless;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Servers and programs that people start with their own mpirun. */
class ServeTest {
    private static final Duration DEADLINE = Duration.ofMinutes(2);

    private final String name = "bluejay-test-" + UUID.randomUUID();
    private final String addresses = "local://" + name + ":7000,local://" + name + ":7001";

    @Test
    void servesAProgramThatStartedFirstAndExitsWhenItHasFinished() {
        try (Running program = new Running(program(GoodCalls.class, "60", "sizes"), DEADLINE);
                Running servers = new Running(servers(2), DEADLINE)) {
            assertThat(program.finish("").assertSucceeded().out()).contains("passed sizes");

            Result served = servers.finish("").assertSucceeded();
            assertThat(served.out()).contains("server 1 listens at local://" + name + ":7001");
            assertThat(served.err())
                    .contains("transport local", "server 0 has completed 22 jobs")
                    .doesNotContain("WARN");
        }
    }

    @Test
    void tellsEveryRankWhichServerIsNotThere() {
        try (Running servers = new Running(servers(1), DEADLINE)) {
            servers.awaitOutput("listens");

            String out = Running.run(program(Endless.class, "2"), DEADLINE).out();
            assertThat(out.lines())
                    .hasSize(3)
                    .allMatch(line -> line.contains("saw: rank 2: ") && line.contains(name + ":7001"));
        }
    }

    @Test
    void refusesTheJavaClientBesideThePreloadedLibrary() {
        Result result = Launch.of(1, 1)
                .program("java", "-cp", Checkout.TEST_CLASSES.toString(), Endless.class.getName())
                .run();

        assertThat(result.out()).contains("use bluejay run --no-preload");
    }

    private ProcessBuilder servers(int count) {
        return mpirun(
                count,
                Checkout.script("bluejay"),
                "serve",
                "--verbose",
                "--transport",
                "local",
                "--address",
                name,
                "--port",
                "7000");
    }

    private ProcessBuilder program(Class<?> main, String connectTimeoutS, String... arguments) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = Checkout.INSTALLATION.resolve("lib") + "/*:" + Checkout.TEST_CLASSES;
        // mpirun tells a program named java where libmpi_java is.
        ProcessBuilder program =
                mpirun(3, java, "--enable-native-access=ALL-UNNAMED", "-cp", classPath, main.getName());
        program.command().addAll(List.of(arguments));
        program.environment()
                .putAll(Map.of(
                        "BLUEJAY_SERVERS",
                        addresses,
                        "BLUEJAY_CONNECT_TIMEOUT",
                        connectTimeoutS,
                        "OMPI_MCA_orte_enable_recovery",
                        "1"));
        return program;
    }

    private static ProcessBuilder mpirun(int processes, String... command) {
        ProcessBuilder mpirun = new ProcessBuilder(
                "mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "" + processes);
        mpirun.command().addAll(List.of(command));
        mpirun.environment()
                .putAll(Map.of(
                        "BLUEJAY_SECRET",
                        "sesame",
                        "OMPI_MCA_pml",
                        "ob1",
                        "OMPI_MCA_btl",
                        "self,vader",
                        "OMPI_MCA_oob_tcp_if_include",
                        "lo",
                        "OMPI_MCA_mpi_yield_when_idle",
                        "1"));
        return mpirun;
    }
}
