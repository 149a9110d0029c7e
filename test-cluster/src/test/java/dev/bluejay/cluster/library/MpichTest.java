package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.MPICH;
import static dev.bluejay.cluster.library.Build.MPICH5;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Result;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Programs on the MPICH family, with the servers left on Open MPI. */
class MpichTest {
    @TestFactory
    Stream<DynamicTest> someCalls() {
        return Cases.run(
                        MPICH,
                        MPICH.launch(2, 2, "always"),
                        "types",
                        "requests",
                        "communicators",
                        "large-counts",
                        "collectives",
                        "persistent")
                .tests(result -> result.assertAllOffloaded().assertStaged());
    }

    @Test
    void offloadsTheFortranExampleDirectly() {
        Result result = MPICH.launch(4, 2, "always")
                .options("--route", "direct")
                .program(MPICH.program("transpose-fortran"))
                .run();

        assertThat(result.assertAllOffloaded().assertDirect().out()).isEqualTo(ProgramsTest.TRANSPOSED);
    }

    @Test
    @Tag("long")
    void offloadsThePythonExampleWithTheLauncherThatIsNamed() {
        Result result = MPICH5.launch(4, 2, "always")
                .options("--mpirun", MPICH5.fromConda("mpirun"))
                .program(MPICH5.fromConda("python"), "examples/transpose.py")
                .run();

        assertThat(result.assertAllOffloaded().out()).isEqualTo(ProgramsTest.TRANSPOSED);
    }

    /** Its mpi4py has persistent collectives, and calls the forms with large counts. */
    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesFromPython() {
        Result run = MPICH5.launch(3, 2, "always")
                .options("--route", "direct", "--mpirun", MPICH5.fromConda("mpirun"))
                .program(MPICH5.fromConda("python"), ProgramsTest.PYTHON_COLLECTIVES)
                .run();

        return new Cases(List.of("ibcast", "iallgather", "iallgatherv", "persistent"), run, true).allOffloaded();
    }

    @Nested
    @Tag("long")
    class Staged extends ProgramsContract {
        Staged() {
            super(MPICH);
        }
    }

    @Nested
    @Tag("long")
    class Direct extends ProgramsContract {
        Direct() {
            super(MPICH, "--route", "direct");
        }
    }

    @Nested
    @Tag("long")
    class Version5 extends ProgramsContract {
        Version5() {
            super(MPICH5);
        }
    }
}
