package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In {@code auto}, the host's MPI finishes the calls that are open when a server is lost. */
class FallbackTest {
    @Test
    void aProgramOutlivesItsServer() {
        aProgramOutlivesItsServer(SYSTEM, "direct", 1);
    }

    @ParameterizedTest
    @CsvSource({
        "SYSTEM, staged, 0",
        "SANITIZED, direct, 0",
        "OPENMPI5, staged, 1",
        "MPICH, staged, 1",
        "MPICH5, direct, 0"
    })
    @Tag("long")
    void aProgramOutlivesItsServer(Build build, String route, int server) {
        Launch launch = offloadingAll(build).options("--route", route).program(build.program("cases"), "loss");
        try (Running running = launch.start()) {
            running.awaitOutput("paused");
            ProcessHandle victim = running.server(server);
            victim.destroyForcibly();
            victim.onExit().join();

            Result result = running.finish("go on\n").assertSucceeded();

            assertThat(result.out().lines().filter(line -> line.startsWith("passed ")))
                    .hasSize(5);
            assertThat(result.offloaded()).isGreaterThanOrEqualTo(12);
            assertThat(result.summary()).contains(" after a loss", " redone by the host");
            for (String collective : Result.COLLECTIVES) {
                assertThat(result.offloaded(collective)).isGreaterThanOrEqualTo(4);
                assertThat(result.summary(collective)).contains(" after a loss");
            }
        }
    }

    @Test
    @Tag("long")
    void theHostDoesTheCallsOfAProgramThatShutsItsServerOut() {
        Launch launch = HostMemoryTest.withoutTheRightToTrace(offloadingAll(SYSTEM));

        Result result = Cases.run(SYSTEM, launch, "undumpable-later").result().assertSucceeded();

        assertThat(result.out()).contains("passed a_call_after_the_process_has_become_undumpable");
        assertThat(result.summary()).contains("offloaded 4 of 8", " redone by the host");
    }

    private static Launch offloadingAll(Build build) {
        return build.launch(4, 2, "auto").env("BLUEJAY_THRESHOLD", "0");
    }
}
