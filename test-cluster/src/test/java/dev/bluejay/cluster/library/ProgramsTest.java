package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that know nothing of Bluejay pass their own checks. */
class ProgramsTest {
    /** What each example prints on four ranks. */
    static final String TRANSPOSED = "Transposed a 2048 x 2048 matrix: right on 4 of 4 ranks.\n";

    static final String PYTHON_COLLECTIVES = "test-cluster/src/test/python/collectives.py";

    /** Debian's, which sees Debian's mpi4py. */
    private static final String PYTHON = "/usr/bin/python3";

    @Test
    void offloadsThePythonExample() {
        Result result = always().program(PYTHON, "examples/transpose.py").run();

        assertThat(result.assertAllOffloaded().out()).isEqualTo(TRANSPOSED);
    }

    @Test
    @Tag("long")
    void offloadsBroadcastsAndAllgathersFromPython() {
        Result result = always().program(PYTHON, PYTHON_COLLECTIVES).run();

        new Cases(List.of("ibcast", "iallgather", "iallgatherv"), result).assertAllPassed();
        result.assertAllOffloaded().assertStaged();
    }

    @ParameterizedTest
    @ValueSource(strings = {"transpose-c-linked", "transpose-fortran-linked"})
    void offloadsAProgramLinkedThroughPkgConfig(String program) {
        Result result = Build.SYSTEM
                .launchWithoutLibrary(4, 2, "always")
                .program(Build.SYSTEM.program(program))
                .run();

        assertThat(result.assertAllOffloaded().out()).isEqualTo(TRANSPOSED);
    }

    @Test
    void fftwsDistributedTransformMatchesItsSerialOne() {
        Result result = always().program(Build.SYSTEM.program("fftw-transform")).run();

        assertThat(result.assertAllOffloaded().out().lines())
                .containsExactly("64 x 64 x 64: 0 values differ", "45 x 50 x 21: 0 values differ");
    }

    @Test
    @Tag("long")
    void spfftsOverlappedTransformsMatchTheirDirectSums() {
        Result result = Build.SYSTEM
                .launch(3, 2, "always")
                .program(Build.SYSTEM.program("plane-waves"), "2")
                .run();

        assertThat(result.assertAllOffloaded().out())
                .isEqualTo("Transformed 8 bands 2 times: right on 3 of 3 ranks.\n");
        assertThat(result.summary()).contains("offloaded 96 of 96");
    }

    @Test
    @Tag("long")
    void mpi4pyFftMatchesNumPy() {
        Result result = always().program(PYTHON, "test-cluster/src/test/python/pencil_fft.py")
                .run();

        assertThat(result.assertAllOffloaded().out().lines())
                .containsExactly("real slabs: the same as NumPy", "complex pencils: the same as NumPy");
    }

    @Test
    @Tag("long")
    void hpccPassesItsOwnChecks(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("hpccinf.txt"), hpccInput());

        always().in(folder).program("hpcc").run().assertAllOffloaded();

        String report = Files.readString(folder.resolve("hpccoutf.txt"));
        assertThat(report).contains("Success=1", "MPIRandomAccess_Errors=0").doesNotContain("FAILED");
        Matcher fftError = Pattern.compile("MPIFFT_maxErr=(\\S+)").matcher(report);
        assertThat(fftError.find()).as("the error of MPIFFT in %s", report).isTrue();
        assertThat(Double.parseDouble(fftError.group(1))).isStrictlyBetween(0.0, 1e-12);
    }

    /** HPL's input for a small problem on a 2 x 2 grid. hpcc reads one value from each line after the first two. */
    private static String hpccInput() {
        String values = "- - - 8 1 256 1 32 0 1 2 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 - 0 0 0 0";
        return values.replace(' ', '\n') + "\n";
    }

    private static Launch always() {
        return Build.SYSTEM.launch(4, 2, "always");
    }
}
