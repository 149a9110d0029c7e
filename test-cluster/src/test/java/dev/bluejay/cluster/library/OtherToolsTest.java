package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Profilers, wrappers and shims, which define MPI's functions too. */
class OtherToolsTest {
    private static final String RIGHT = "right on 2 of 2 ranks";

    /** A server that had loaded it would report too. */
    @Test
    void offloadsBesideAPreloadedProfilerThatTheServersDoNotLoad() {
        Result result = run(profiled("always"), "transpose-c").assertAllOffloaded();

        assertProfilersSaw(result, 0);
        assertThat(result.routes()).contains("2 staged");
    }

    @Test
    void showsALinkedProfilerTheCallsThatStayOnTheHost() {
        assertProfilersSaw(run(launch("off"), "transpose-c-profiled"), 1);
    }

    @Test
    @Tag("long")
    void offloadsBesideALinkedProfiler() {
        assertProfilersSaw(run(launch("always"), "transpose-c-profiled").assertAllOffloaded(), 0);
    }

    @Test
    @Tag("long")
    void countsOnceAFortranCallThatAProfilerTurnsIntoACCall() {
        Result result = run(profiled("auto").env("BLUEJAY_THRESHOLD", "1G"), "transpose-fortran");

        assertProfilersSaw(result, 1);
        assertThat(result.summary()).endsWith("0 of 2 alltoall calls (2 below threshold)");
    }

    @Test
    @Tag("long")
    void saysThatAProgramsOwnInitHasKeptItOut() {
        Result result = run(launch("auto"), "transpose-c-own-init");

        assertProfilersSaw(result, 1);
        assertThat(result.err()).containsOnlyOnce("transpose-c-own-init started MPI without libbluejay");
    }

    @Test
    @Tag("long")
    void failsInModeAlwaysIfAProgramsOwnInitHasKeptItOut() {
        Result result = run(launch("always"), "transpose-c-own-init");

        assertThat(result.status()).as("the status of %s", result).isOne();
        assertThat(result.err()).contains("started MPI without libbluejay");
    }

    @Test
    @Tag("long")
    void failsInModeAlwaysIfNoRankStartsMpi() {
        Result result = launch("always").program("true").run();

        assertThat(result.status()).as("the status of %s", result).isOne();
        assertThat(result.err()).contains("no rank used Bluejay");
    }

    @Test
    @Tag("long")
    void namesAWrapperThatHidesTheProgramsCalls() {
        Result result = run(launch("auto"), "transpose-c-own-alltoall").assertSucceeded();

        assertThat(result.out()).contains(RIGHT);
        assertThat(result.err()).containsOnlyOnce("own-alltoall defines MPI_Ialltoall in front of libbluejay");
    }

    @Test
    @Tag("long")
    void leavesPersistentRequestsToTheHostIfAToolInFrontTakesAWait() {
        Launch launch = launch("always")
                .env("TOOL", SYSTEM.program("libown-wait.so"))
                .program("sh", "-c", "LD_PRELOAD=$TOOL:$LD_PRELOAD exec \"$@\"", "sh");

        Cases cases = Cases.run(SYSTEM, launch, "behind-tool");

        cases.assertAllPassed();
        assertThat(cases.result().assertStaged().summary("broadcast"))
                .endsWith("2 of 4 broadcast calls (2 persistent, with another tool in front)");
    }

    @Test
    @Tag("long")
    void leavesPersistentRequestsToTheHostIfTheProgramMayWaitInPmpi() {
        Launch launch = launch("always").env("LD_PRELOAD", SYSTEM.program("libpmpi-wait.so"));

        Cases cases = Cases.run(SYSTEM, launch, "behind-tool");

        cases.assertAllPassed();
        assertThat(cases.result().assertStaged().summary("broadcast")).contains("2 of 4 broadcast calls");
    }

    @Test
    @Tag("long")
    void offloadsPersistentRequestsIfThatToolComesBehind() {
        Launch launch = launch("always").env("LD_PRELOAD", SYSTEM.program("libown-wait.so"));

        Cases cases = Cases.run(SYSTEM, launch, "persistent");

        cases.assertAllPassed();
        cases.result().assertAllOffloaded().assertStaged();
    }

    @Test
    @Tag("long")
    void standsAsideForAShimThatLoadsMpiInsideItsInit() {
        Result result = run(launch("auto"), "shimmed").assertSucceeded();

        assertThat(result.out().lines()).containsExactly("received 7 and 7", "received 7 and 7");
        assertThat(result.err()).containsOnlyOnce("through a library that loads it later");
        assertThat(result.summary()).endsWith("(2 with another MPI library)");
    }

    private static void assertProfilersSaw(Result result, int calls) {
        assertThat(result.assertSucceeded().out()).contains(RIGHT);
        assertThat(result.out() + result.err()).doesNotContain("in front of libbluejay");
        assertThat((result.out() + result.err()).lines().filter(line -> line.contains("the profiler saw")))
                .containsExactly("the profiler saw " + calls, "the profiler saw " + calls);
    }

    private static Launch profiled(String mode) {
        return launch(mode).env("LD_PRELOAD", SYSTEM.program("libprofiler.so"));
    }

    private static Launch launch(String mode) {
        return SYSTEM.launch(2, 2, mode);
    }

    private static Result run(Launch launch, String program) {
        return launch.program(SYSTEM.program(program)).run();
    }
}
