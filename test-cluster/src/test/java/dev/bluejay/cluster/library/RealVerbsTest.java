package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.InGuest;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** In the Soft-RoCE guest, where registration pins pages: a stale one moves wrong data, and limits apply. */
@InGuest
class RealVerbsTest {
    private static final String LIMIT_64_KIB = "--memlock=" + (64 << 10);
    private static final String LIMIT_8_MIB = "--memlock=" + (8 << 20);
    private static final String SHRINKING = ".* WARN .*staging is cut to \\d+ KiB.* limit is 8 MiB.*";

    @TestFactory
    Stream<DynamicTest> memory() {
        return Cases.run(SYSTEM, withLittleCache(), "memory", "pages", "unpinnable")
                .tests(result -> assertThat(result.summary()).endsWith("(4 failed)"));
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> callsOnTheDirectRoute() {
        Launch launch = withLittleCache().options("--route", "direct");
        return Cases.run(
                        SYSTEM,
                        launch,
                        "blocks",
                        "types",
                        "requests",
                        "progress",
                        "memory",
                        "pages",
                        "failures",
                        "unpinnable")
                .tests(result -> assertThat(result.summary()).contains(" failed"));
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesAndArrivalOnTheDirectRoute() {
        return otherCollectivesAndArrival("direct").allOffloaded();
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesAndArrivalOnTheStagedRoute() {
        return otherCollectivesAndArrival("staged")
                .tests(result -> result.assertAllOffloaded().assertStaged());
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> cacheAndPinnedMemory() {
        return Cases.run(SYSTEM, withLittleCache(), "cache", "pinning").allOffloaded();
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> hostsLimitedTo8MiBAndAServerThatSaysOnceThatItShrankItsStaging() {
        Cases cases = Cases.run(SYSTEM, unprivileged().through("prlimit", LIMIT_8_MIB), "limits");
        Result run = cases.result();
        assertThat(run.err().lines().filter(line -> line.matches(SHRINKING)))
                .as("%s", run)
                .hasSize(1);

        Result rest = new Result(run.status(), run.out(), run.err().replaceAll(SHRINKING, ""));
        return new Cases(cases.names(), rest)
                .tests(result -> assertThat(result.summary()).endsWith("(2 failed)"));
    }

    @Test
    @Tag("long")
    void autoHasTheHostDoCallsPastTheLockedMemoryLimit() {
        Launch launch = unprivileged(SYSTEM.launch(2, 2, "auto"))
                .options("--staging", "4MiB")
                .env("BLUEJAY_THRESHOLD", "0")
                .through("prlimit", LIMIT_8_MIB);

        Result result = Cases.run(SYSTEM, launch, "past-limits").result().assertSucceeded();

        assertThat(result.out()).contains("passed the_host_does_calls_past_the_limit");
        assertThat(result.summary()).endsWith("4 of 8 alltoall calls (4 redone by the host)");
        assertThat(result.err()).contains("ulimit -l");
    }

    @Test
    @Tag("long")
    void aHostThatCannotPinItsLaneNamesTheLimitTheNeedAndTheRemedy() {
        Result result = unprivileged()
                .options("--staging", "4MiB")
                .program("prlimit", LIMIT_64_KIB, SYSTEM.program("transpose-c"))
                .run();

        assertThat(result.status()).as("the status of %s", result).isEqualTo(1);
        assertThat(result.err()).containsPattern("cannot register \\d+ KiB .* limit is 64 KiB.* ulimit -l");
    }

    @Test
    @Tag("long")
    void aServerThatCannotPinItsStagingNamesTheLimitTheNeedAndTheRemedy() {
        Result result = unprivileged()
                .through("prlimit", LIMIT_64_KIB)
                .program(SYSTEM.program("transpose-c"))
                .run();

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("limit is 64 KiB", "256 MiB", "ulimit -l");
    }

    /** These cases get wrong data if libfabric caches a registration. */
    @TestFactory
    @Tag("long")
    Stream<DynamicTest> memoryOnLibfabric() {
        Launch launch = SYSTEM.launch(2, 2, "always")
                .inGuest()
                .options("--transport", "ofi", "--ofi-provider", "verbs", "--staging", "4MiB");
        return Cases.run(SYSTEM, launch, "memory", "pages").allOffloaded();
    }

    /** With three nodes, a broadcast is read from a host that has received it. */
    private static Cases otherCollectivesAndArrival(String route) {
        Launch launch = inGuest(SYSTEM.launch(3, 3, "always")).options("--staging", "4MiB", "--route", route);
        return Cases.run(SYSTEM, launch, "arrival", "collectives", "persistent");
    }

    private static Launch withLittleCache() {
        return inGuest(SYSTEM.launch(2, 2, "always"))
                .options("--staging", "4MiB")
                .env("BLUEJAY_CACHE", "4MiB");
    }

    private static Launch unprivileged() {
        return unprivileged(SYSTEM.launch(2, 1, "always"));
    }

    /** Root is exempt from the locked-memory limit. */
    private static Launch unprivileged(Launch launch) {
        return inGuest(launch)
                .env("HOME", "/tmp")
                .through("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");
    }

    private static Launch inGuest(Launch launch) {
        return launch.inGuest().options("--transport", "rdmacm");
    }
}
