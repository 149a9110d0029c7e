package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a build that users preload must pass besides the C cases, on each MPI. */
abstract class ProgramsContract extends CallsContract {
    private static final List<String> CALLS =
            List.of("ialltoall", "ialltoallv", "ialltoallw", "alltoall", "alltoallv", "alltoallw");

    ProgramsContract(Build build, String... options) {
        super(build, options);
    }

    @TestFactory
    Stream<DynamicTest> registrationCache() {
        ProcessBuilder probe = new ProcessBuilder(build.program("cases"), "--has-userfaultfd");
        assumeTrue(Running.run(probe, Duration.ofMinutes(1)).status() == 0, "this system refuses userfaultfd");
        Launch launch = build.launch(2, 2, "always").env("BLUEJAY_CACHE", "4MiB");
        return Cases.run(build, launch, "cache").allOffloaded();
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> fortranWithMpifH() {
        return fortran("bindings-mpif");
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> fortranWithUseMpi() {
        return fortran("bindings-mpi");
    }

    @TestFactory
    Stream<DynamicTest> fortranWithUseMpiF08() {
        return fortran("bindings-mpi_f08", "ialltoall_without_ierror");
    }

    @TestFactory
    Stream<DynamicTest> otherCollectivesWithUseMpiF08() {
        return otherCollectives("collectives-mpi_f08");
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesWithUseMpi() {
        return otherCollectives("collectives-mpi");
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesWithMpifH() {
        return otherCollectives("collectives-mpif");
    }

    @TestFactory
    Stream<DynamicTest> functionsThatAProgramProbesFor() {
        return Cases.run(build, build.launch(2, 2, "off"), "probed")
                .tests(result -> assertThat(result.summary()).endsWith(" with mode off)"));
    }

    /** Open MPI takes ROMIO when it is denied its own I/O. */
    @TestFactory
    @Tag("long")
    Stream<DynamicTest> callsThatMpiMakesOfItself() {
        Launch launch = build.launch(2, 2, "always")
                .env("OMPI_MCA_io", "^ompio")
                .env("TEST_COMPONENT", build.program("mca_test.so"));
        return Cases.run(build, launch, "inside-mpi")
                .tests(result ->
                        assertThat(result.summary("broadcast")).endsWith("(2 made by the MPI library itself)"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"transpose-c", "transpose-fortran"})
    void offloadsTheExample(String program) {
        Result result =
                build.launch(4, 2, "always").program(build.program(program)).run();

        assertThat(result.assertAllOffloaded().out()).isEqualTo(ProgramsTest.TRANSPOSED);
    }

    @Test
    @Tag("long")
    void namesTheCauseWhenTheDefaultHandlerEndsTheProgram() {
        Result result = build.launch(3, 2, "always")
                .program(build.program("cases"), "fatal")
                .run();

        assertThat(result.status()).isNotZero();
        assertThat(result.err())
                .contains("bluejay: an alltoall failed: sizes disagree")
                .doesNotContain("the program went on");
    }

    @Test
    void exportsOnlyMpiNamesAndItsOwn() {
        ProcessBuilder nm = new ProcessBuilder("nm", "--dynamic", "--defined-only", "--just-symbols", build.library());
        String symbols =
                Running.run(nm, Duration.ofMinutes(1)).assertSucceeded().out();

        assertThat(symbols.lines())
                .contains("MPI_Ialltoall", "mpi_ialltoallv_", "mpi_alltoallw_f08_", "bluejay_alloc")
                .allMatch(symbol ->
                        symbol.matches("(MPIX?|mpix?|bluejay)_\\w+|((process_)?madvise@|shmat@)?GLIBC_[\\d.]+"));
    }

    /** The program cannot ask the library, so the summary alone shows that its calls were offloaded. */
    private Stream<DynamicTest> fortran(String program, String... ownCases) {
        List<String> names = new ArrayList<>(List.of(ownCases));
        for (String call : CALLS) {
            Stream.of("with_two_buffers", "in_place", "from_bottom", "with_a_negative_count")
                    .forEach(how -> names.add(call + "_" + how));
            if (call.startsWith("i")) {
                names.add(call + "_on_a_communicator_freed_at_once");
            }
        }
        Result run = launch(5, 2, "always").program(build.program(program)).run();
        return new Cases(names, run)
                .tests(result -> assertThat(result.summary()).endsWith("(30 failed)"));
    }

    private Stream<DynamicTest> otherCollectives(String program) {
        Stream<String> persistent = Stream.of("bcast", "allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw")
                .map(call -> call + "_init");
        List<String> names = Stream.concat(Stream.of("ibcast", "iallgather", "iallgatherv"), persistent)
                .toList();
        Result run = launch(3, 2, "always").program(build.program(program)).run();
        return new Cases(names, run).tests(this::assertAllOffloadedByItsRoute);
    }
}
