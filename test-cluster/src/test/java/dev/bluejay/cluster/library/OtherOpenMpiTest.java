package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A library that meets another Open MPI than the one that it was built for. */
class OtherOpenMpiTest {
    @Test
    void theMachinesLibraryStandsAsideOrFailsOnOpenMpi5() {
        aLibraryForAnotherOpenMpiSaysSoAndStandsAside(Build.SYSTEM, Build.OPENMPI5, "transpose-c");
        aLibraryForAnotherOpenMpiFailsInModeAlways(Build.SYSTEM, Build.OPENMPI5);
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({
        "SYSTEM, OPENMPI5, transpose-fortran",
        "OPENMPI5, SYSTEM, transpose-c",
        "OPENMPI5, SYSTEM, transpose-fortran"
    })
    void aLibraryForAnotherOpenMpiSaysSoAndStandsAside(Build library, Build mpi, String program) {
        Result result = runMismatched(library, mpi, program, "auto").assertSucceeded();

        assertThat(result.out()).isEqualTo(ProgramsTest.TRANSPOSED);
        assertThat(result.err()).containsOnlyOnce("built for Open MPI");
        assertThat(result.summary()).endsWith("0 of 4 alltoall calls (4 with another MPI library)");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource("OPENMPI5, SYSTEM")
    void aLibraryForAnotherOpenMpiFailsInModeAlways(Build library, Build mpi) {
        Result result = runMismatched(library, mpi, "transpose-c", "always");

        assertThat(result.status()).as("the status of %s", result).isEqualTo(1);
        assertThat(result.err()).containsOnlyOnce("built for Open MPI");
        assertThat(result.out()).doesNotContain("Transposed");
    }

    private static Result runMismatched(Build library, Build mpi, String program, String mode) {
        Result version = Running.run(new ProcessBuilder("mpirun", "--version"), Duration.ofMinutes(1));
        assumeFalse(version.out().contains(" 5."), "the machine's Open MPI is of version 5 too");
        return mpi.launchWithoutLibrary(4, 1, mode)
                .program("env", "LD_PRELOAD=" + library.library(), mpi.program(program))
                .run();
    }
}
