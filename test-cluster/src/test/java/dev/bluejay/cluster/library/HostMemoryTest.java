package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks whose memory is closed to the server, or to themselves, or is looked after by a tool or the kernel. */
@Tag("long")
class HostMemoryTest {
    @Test
    void autoLeavesAnUndumpableProgramToTheHost() {
        Cases cases = Cases.run(
                SYSTEM,
                withoutTheRightToTrace(SYSTEM.launch(2, 1, "auto")).env("BLUEJAY_THRESHOLD", "0"),
                "undumpable");

        cases.result().assertSucceeded();
        assertThat(cases.result().out()).contains("passed a_call_stays_on_the_host");
        assertThat(cases.result().err()).contains("must be dumpable");
    }

    @ParameterizedTest
    @ValueSource(strings = {"undumpable", "undumpable-later"})
    void alwaysSaysThatAProgramIsNotDumpable(String suite) {
        Result result = Cases.run(SYSTEM, withoutTheRightToTrace(SYSTEM.launch(2, 1, "always")), suite)
                .result();

        assertThat(result.status()).as("the status of %s", result).isNotZero();
        assertThat(result.err()).containsPattern("(must be|no longer) dumpable").doesNotContain(" ERROR ", "Exception");
    }

    @ParameterizedTest
    @ValueSource(strings = {"staged", "direct"})
    void valgrindTakesWhatTheServerWroteAsDefined(String route) {
        Launch launch = SYSTEM.launch(2, 2, "always").options("--route", route).program("valgrind", "--quiet");

        Cases cases = Cases.run(SYSTEM, launch, "valgrind");

        cases.assertAllPassed();
        // Open MPI's own start gives other reports, about the arguments of system calls.
        assertThat(cases.result().assertAllOffloaded().err())
                .doesNotContain("depends on uninitialised", "Use of uninitialised", "Invalid read", "Invalid write");
    }

    @Test
    void packingRefusesMemoryThatTheHostCannotTouch() {
        Cases cases = Cases.run(SYSTEM, SYSTEM.launch(2, 1, "always"), "uncopyable");

        cases.assertAllPassed();
        assertThat(cases.result().summary()).endsWith("(4 failed)");
    }

    @Test
    void aWatchedBufferStillMovesIntoHugePages() {
        Cases.run(SYSTEM, SYSTEM.launch(2, 1, "always"), "local").assertAllPassed();
    }

    /** Root may otherwise read any process. */
    static Launch withoutTheRightToTrace(Launch launch) {
        return new UnixSystem().getUid() == 0 ? launch.through("setpriv", "--bounding-set=-sys_ptrace") : launch;
    }
}
