package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** More calls at once than there are regions on {@code local}, or than a server keeps for a rank. */
@Tag("long")
class OutstandingTest {
    @ParameterizedTest
    @CsvSource({
        "OPEN_MPI, local, always, staged, 40000",
        "OPEN_MPI, local, auto, direct, 60000",
        "MPICH, local, always, staged, 140000",
        "OPEN_MPI, ofi, auto, staged, 70000"
    })
    void allComplete(Mpi mpi, String transport, String mode, String route, int calls) {
        Result result = launch(mpi, mode, calls)
                .options("--transport", transport, "--route", route)
                .run();

        assertThat(result.assertAllOffloaded().calls()).isEqualTo(2L * (calls + 1));
        assertThat(result.routes())
                .contains(" behind too many outstanding calls")
                .containsPattern(route.equals("direct") ? "routes: [1-9]\\d* direct" : "routes: 0 direct");
    }

    @Test
    void theHostRedoesThoseThatWereHeldWhenAServerIsKilled() {
        try (Running running =
                launch(Mpi.OPEN_MPI, "auto", 31_000).program("pause").start()) {
            running.awaitOutput("paused");
            ProcessHandle victim = running.server(0);
            victim.destroyForcibly();
            victim.onExit().join();

            Result result = running.finish("\n").assertSucceeded();

            assertThat(result.out()).contains("rank 0: 0 wrong", "rank 1: 0 wrong");
            assertThat(result.summary()).contains(" redone by the host");
        }
    }

    private static Launch launch(Mpi mpi, String mode, int calls) {
        return Launch.of(2, 2)
                .options("--mode", mode)
                .env("BLUEJAY_THRESHOLD", "0")
                .program(mpi.compileProgram("outstanding"), "" + calls);
    }
}
