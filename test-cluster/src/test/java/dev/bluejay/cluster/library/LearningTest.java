package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Isolated;

/** {@code auto} with default settings. What it learns depends on the time that calls take, so nothing else may run. */
@Isolated
class LearningTest {
    @TestFactory
    Stream<DynamicTest> onOpenMpi() {
        return learn(SYSTEM);
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> onMpich() {
        return learn(Build.MPICH);
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesOnOpenMpi() {
        return learnOtherCollectives(SYSTEM);
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesOnMpich() {
        return learnOtherCollectives(Build.MPICH);
    }

    @Test
    void leavesAProgramOfOneCallToTheHost() {
        Result result = Launch.of(4, 2).program(SYSTEM.program("transpose-c")).run();

        assertThat(result.assertSucceeded().out()).isEqualTo(ProgramsTest.TRANSPOSED);
        assertThat(result.summary()).endsWith("0 of 4 alltoall calls (4 while learning)");
    }

    @Test
    @Tag("long")
    void leavesAProgramOfBlockingCallsToTheHost() {
        Result result =
                Launch.of(4, 2).program(SYSTEM.program("fftw-transform")).run();

        assertThat(result.assertSucceeded().offloaded()).isZero();
        assertThat(result.calls()).isPositive();
    }

    @Test
    @Tag("long")
    void triesTheExampleThatOverlapsOnTheDirectRoute() {
        Launch.assumeUserNamespaces();
        Result result = Launch.of(2, 2)
                .options("--link", "250mbit", "--dpu-link", "250mbit")
                .program(SYSTEM.program("overlap"))
                .run();

        assertThat(result.assertSucceeded().assertDirect().out()).endsWith("right on 2 of 2 ranks.\n");
    }

    private static Stream<DynamicTest> learn(Build build) {
        Launch.assumeUserNamespaces();
        Launch launch = build.launch(2, 2, "auto").options("--link", "250mbit");
        return Cases.run(build, launch, "learning").tests(result -> {
            assertThat(result.summary()).contains(" as the program waits at once", " while learning");
            assertThat(result.routes()).contains(" 0 direct, " + result.offloaded() + " staged");
        });
    }

    private static Stream<DynamicTest> learnOtherCollectives(Build build) {
        Launch.assumeUserNamespaces();
        Launch launch = build.launch(2, 2, "auto").options("--link", "250mbit");
        return Cases.run(build, launch, "learning-others").tests(result -> {
            assertThat(Result.COLLECTIVES)
                    .map(result::summary)
                    .allMatch(summary -> summary.contains(" while learning"));
            assertThat(result.assertStaged().summary("broadcast")).contains("2 too small to gain");
        });
    }
}
