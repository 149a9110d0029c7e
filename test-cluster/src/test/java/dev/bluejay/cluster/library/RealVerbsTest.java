package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.harness.Guest.AS_NOBODY;
import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Guest;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * In the Soft-RoCE guest, where registration pins pages: a stale one moves wrong data, and limits apply to all but
 * root.
 */
@Tag("guest")
class RealVerbsTest {
    private static final String LIMIT_64_KIB = "prlimit --memlock=" + (64 << 10);
    private static final String LIMIT_8_MIB = "prlimit --memlock=" + (8 << 20);
    private static final String RUN = "bluejay run -n 2 --mode always --transport rdmacm";
    private static final String CASES = "'" + SYSTEM.program("cases") + "'";
    private static final String TRANSPOSE = "'" + SYSTEM.program("transpose-c") + "'";
    private static final String MEMORY_SUITES = "memory cache pinning unpinnable";
    private static final String SHRINKING = ".* WARN .*staging is cut to \\d+ KiB.* limit is 8 MiB.*";

    private static final Guest GUEST = new Guest();
    private static final Supplier<Result> MEMORY =
            GUEST.add("BLUEJAY_CACHE=4MiB", RUN, "--nodes 2 --staging 4MiB --", CASES, MEMORY_SUITES);
    private static final Supplier<Result> ALL_LIMITED =
            GUEST.add(AS_NOBODY, LIMIT_8_MIB, RUN, "--nodes 1 --", CASES, "limits");
    private static final Supplier<Result> HOST_STARVED =
            GUEST.add(AS_NOBODY, RUN, "--nodes 1 --staging 4MiB --", LIMIT_64_KIB, TRANSPOSE);
    private static final Supplier<Result> SERVER_STARVED =
            GUEST.add(AS_NOBODY, LIMIT_64_KIB, RUN, "--nodes 1 --", TRANSPOSE);

    @BeforeAll
    static void boot() {
        GUEST.boot();
    }

    @TestFactory
    Stream<DynamicTest> memory() {
        return cases(MEMORY_SUITES, MEMORY.get())
                .tests(result -> assertThat(result.summary()).endsWith("(4 failed)"));
    }

    @TestFactory
    Stream<DynamicTest> hostsAndServersLimitedTo8MiB() {
        Result run = ALL_LIMITED.get();
        Result rest = new Result(run.status(), run.out(), run.err().replaceAll(SHRINKING, ""));
        return cases("limits", rest)
                .tests(result -> assertThat(result.summary()).endsWith("(2 failed)"));
    }

    @Test
    void aServerLimitedTo8MiBSaysOnceThatItShrankItsStaging() {
        Result result = ALL_LIMITED.get();

        assertThat(result.err().lines().filter(line -> line.matches(SHRINKING)))
                .as("%s", result)
                .hasSize(1);
    }

    @Test
    void aHostThatCannotPinItsLaneNamesTheLimitTheNeedAndTheRemedy() {
        Result result = HOST_STARVED.get();

        assertThat(result.status()).as("the status of %s", result).isEqualTo(1);
        assertThat(result.err()).containsPattern("cannot register \\d+ KiB .* limit is 64 KiB.* ulimit -l");
    }

    @Test
    void aServerThatCannotPinItsStagingNamesTheLimitTheNeedAndTheRemedy() {
        Result result = SERVER_STARVED.get();

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("limit is 64 KiB", "256 MiB", "ulimit -l");
    }

    private static Cases cases(String suites, Result result) {
        ProcessBuilder list = new ProcessBuilder("sh", "-c", CASES + " --list " + suites);
        List<String> names = Running.run(list, Duration.ofMinutes(1))
                .assertSucceeded()
                .out()
                .lines()
                .toList();
        return new Cases(names, result);
    }
}
