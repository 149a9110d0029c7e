package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Modes and {@code BLUEJAY_*} variables. */
class SettingsTest {
    @TestFactory
    Stream<DynamicTest> modeOff() {
        return Cases.run(SYSTEM, SYSTEM.launch(4, 2, "off"), "host")
                .tests(result -> assertThat(result.summary()).endsWith("0 of 28 alltoall calls (28 with mode off)"));
    }

    @TestFactory
    Stream<DynamicTest> withoutACache() {
        Launch launch = SYSTEM.launch(2, 2, "always").env("BLUEJAY_CACHE", "0");
        return Cases.run(SYSTEM, launch, "memory", "pages", "types").allOffloaded();
    }

    @Test
    void autoUsesTheHostsMpiOnAllRanksWhenOneCannotReachItsServer() {
        Cases cases = Cases.run(SYSTEM, withRankTwoStranded("auto").env("BLUEJAY_THRESHOLD", "0"), "host");

        cases.assertAllPassed();
        assertThat(cases.result().err()).containsOnlyOnce("using the host's MPI, because rank 2 cannot reach");
        assertThat(cases.result().summary()).endsWith("0 of 28 alltoall calls (28 with no servers)");
    }

    @Test
    void autoUsesTheHostsMpiWhenThereAreNoServers() {
        Launch launch = SYSTEM.launch(4, 2, "off").program("env", "-u", "BLUEJAY_MODE");
        Cases cases = Cases.run(SYSTEM, launch, "host");

        cases.assertAllPassed();
        assertThat(cases.result().err()).containsOnlyOnce("BLUEJAY_SERVERS is not set");
    }

    @Test
    void alwaysFailsWhenARankCannotReachItsServer() {
        Result result = transpose(withRankTwoStranded("always"));

        assertStoppedAtStart(result);
        assertThat(result.err()).containsOnlyOnce("rank 2 cannot reach its server");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BLUEJAY_MODE            | sometimes    | auto, always or off
            BLUEJAY_THRESHOLD       | -1           | a number of bytes
            BLUEJAY_CACHE           | 99999999999T | a number of bytes
            BLUEJAY_CONNECT_TIMEOUT | soon         | a whole number of seconds
            BLUEJAY_SERVERS         | no address   | addresses such as
            """)
    void namesABadValueWithTheValidOnes(String name, String value, String valid) {
        Result result = transpose(onRankTwo(SYSTEM.launch(4, 2, "off"), name + "=" + value));

        assertStoppedAtStart(result);
        assertThat(result.err()).containsOnlyOnce(name + " is '" + value + "', but must be " + valid);
    }

    @Test
    void namesAnUnknownVariableWithTheNearestOne() {
        Result result = transpose(SYSTEM.launch(4, 2, "off").program("env", "BLUEJAY_TRESHOLD=1M"));

        assertThat(result.assertSucceeded().err())
                .containsOnlyOnce("BLUEJAY_TRESHOLD; did you mean BLUEJAY_THRESHOLD?");
    }

    @Test
    void aHigherThresholdKeepsTheExampleOnTheHost() {
        Result result = transpose(SYSTEM.launch(4, 2, "auto").env("BLUEJAY_THRESHOLD", "3M"));

        assertThat(result.assertSucceeded().summary()).endsWith("0 of 4 alltoall calls (4 below threshold)");
    }

    @Test
    void allRanksTakeOnePathThoughTheirSettingsDiffer() {
        Result result = transpose(onRankTwo(SYSTEM.launch(4, 2, "always"), "BLUEJAY_MODE=off"));

        assertThat(result.assertAllOffloaded().err()).containsOnlyOnce("BLUEJAY_MODE differs");
    }

    @Test
    void aProcessThatNeverCallsMpiInitIsUnaffected() {
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", "cat /proc/self/maps; exit 7");
        shell.environment().put("LD_PRELOAD", SYSTEM.library());
        shell.environment().put("BLUEJAY_MODE", "sometimes");

        Result result = Running.run(shell, Duration.ofMinutes(1));

        assertThat(result.status()).isEqualTo(7);
        assertThat(result.err()).isEmpty();
        assertThat(result.out()).contains("libbluejay.so").doesNotContain("libmpi");
    }

    private static Launch withRankTwoStranded(String mode) {
        Launch launch = onRankTwo(SYSTEM.launch(4, 2, mode), "BLUEJAY_CONNECT_TIMEOUT=1");
        return onRankTwo(launch, "BLUEJAY_SERVERS=local://absent-" + UUID.randomUUID());
    }

    private static Launch onRankTwo(Launch launch, String assignment) {
        return launch.program("sh", "-c", "[ $OMPI_COMM_WORLD_RANK != 2 ] || export \"$0\"; exec \"$@\"", assignment);
    }

    private static Result transpose(Launch launch) {
        return launch.program(SYSTEM.program("transpose-c")).run();
    }

    private static void assertStoppedAtStart(Result result) {
        assertThat(result.status()).as("the status of %s", result).isEqualTo(1);
        assertThat(result.out()).isEmpty();
    }
}
