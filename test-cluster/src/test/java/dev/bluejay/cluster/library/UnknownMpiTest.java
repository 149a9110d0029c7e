package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.MPICH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A libbluejay.so that lacks the library for the program's MPI, or all that belongs beside it. */
class UnknownMpiTest {
    private static final String ADVICE = "add one with bluejay-rebuild";

    @TempDir
    Path folder;

    @Test
    void standsAsideAndSaysHowToAddTheMpi() throws IOException {
        assertStandsAside("transpose-c");
    }

    @Test
    @Tag("long")
    void countsOnceAFortranCall() throws IOException {
        assertStandsAside("transpose-fortran");
    }

    @Test
    @Tag("long")
    void failsInModeAlways() throws IOException {
        Result result = run("always", "transpose-c", "libbluejay-core.so");

        assertThat(result.status()).as("the status of %s", result).isOne();
        assertThat(result.err()).containsOnlyOnce(ADVICE);
        assertThat(result.out()).doesNotContain("Transposed");
    }

    @Test
    @Tag("long")
    void letsTheProgramRunIfItWasCopiedAlone() throws IOException {
        Result result = run("auto", "transpose-c").assertSucceeded();

        assertThat(result.out()).contains("right on 2 of 2 ranks");
        assertThat(result.err()).containsOnlyOnce("copy its whole folder");
    }

    private void assertStandsAside(String program) throws IOException {
        Result result = run("auto", program, "libbluejay-core.so").assertSucceeded();

        assertThat(result.out()).contains("right on 2 of 2 ranks");
        assertThat(result.err()).containsOnlyOnce(ADVICE);
        assertThat(result.summary()).endsWith("0 of 2 alltoall calls (2 with another MPI library)");
    }

    private Result run(String mode, String program, String... beside) throws IOException {
        Path library = Path.of(MPICH.library());
        for (String name : beside) {
            Files.copy(library.resolveSibling(name), folder.resolve(name));
        }
        return MPICH.launchWithoutLibrary(2, 1, mode)
                .options("--mpirun", "mpirun.mpich")
                .program(
                        "env",
                        "LD_PRELOAD=" + Files.copy(library, folder.resolve("libbluejay.so")),
                        MPICH.program(program))
                .run();
    }
}
