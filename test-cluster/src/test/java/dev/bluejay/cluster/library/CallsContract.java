package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The C cases that every build of the library must pass, on every transport. */
abstract class CallsContract {
    final Build build;
    private final List<String> transportOptions;

    CallsContract(Build build, String... transportOptions) {
        this.build = build;
        this.transportOptions = List.of(transportOptions);
    }

    @TestFactory
    Stream<DynamicTest> calls() {
        return Cases.run(
                        build,
                        launch(8, 3, "always"),
                        "blocks",
                        "types",
                        "requests",
                        "progress",
                        "arrival",
                        "collectives",
                        "persistent",
                        "communicators",
                        "large-counts",
                        "memory",
                        "pages")
                .tests(this::assertAllOffloadedByItsRoute);
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> broadcastsAndAllgathersThatAreHeldBack() {
        Cases cases = Cases.run(build, launch(3, 2, "always"), "held");
        return new Cases(cases.names(), cases.result()).allOffloaded();
    }

    /** Little staging cuts blocks into many chunks and stripes. {@code TEST_SEED} in the environment repeats a run. */
    @TestFactory
    Stream<DynamicTest> randomCalls() {
        String seed = System.getenv()
                .getOrDefault("TEST_SEED", "" + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
        System.out.println("random calls on " + build + ": TEST_SEED=" + seed);
        Launch launch = launch(7, 3, "always")
                .options("--staging", "1MiB")
                .orElse("--lanes", "3")
                .env("BLUEJAY_MAX_REGION_MIB", "1");
        return Cases.run(build, launch.env("TEST_SEED", seed), "random").allOffloaded();
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> threadsAndPinnedMemory() {
        Launch launch = launch(4, 2, "always").env("BLUEJAY_CACHE", "4MiB");
        return Cases.run(build, launch, "threads", "pinning").allOffloaded();
    }

    /** The arguments come first: after many failed requests, MPICH 4.0 gives their class to errors of its own. */
    @TestFactory
    Stream<DynamicTest> errorsAndIntercommunicators() {
        return Cases.run(
                        build,
                        launch(5, 2, "always"),
                        "arguments",
                        "failures",
                        "disagreements",
                        "unpinnable",
                        "intercommunicator")
                .tests(result -> {
                    assertThat(result.summary()).contains(" failed", " 30 on an intercommunicator");
                    if (build.isMpich()) {
                        assertThat(result.err())
                                .contains(
                                        "an alltoall failed: sizes disagree",
                                        "a broadcast failed: calls disagree: rank ",
                                        "a broadcast with root 1",
                                        "an allgather failed: sizes disagree: rank 1 sends 12000 bytes to rank 4",
                                        "rank 1: the send buffer cannot be pinned");
                    }
                });
    }

    @TestFactory
    Stream<DynamicTest> autoModeWithAThreshold() {
        return Cases.run(build, launch(4, 2, "auto").env("BLUEJAY_THRESHOLD", "64 KiB"), "auto", "intercommunicator")
                .tests(result -> assertThat(result.summary())
                        .isEqualTo("bluejay: offloaded 32 of 88 alltoall calls (12 below threshold, 12 blocking,"
                                + " 24 on an intercommunicator, 8 within one node)"));
    }

    @TestFactory
    Stream<DynamicTest> callsThatTheServersReject() {
        return Cases.run(build, launch(4, 2, "auto").env("BLUEJAY_THRESHOLD", "0"), "rejections")
                .tests(result -> assertThat(result.summary())
                        .isEqualTo("bluejay: offloaded 20 of 32 alltoall calls (5 failed, 7 redone by the host)"));
    }

    @TestFactory
    @Tag("long")
    Stream<DynamicTest> otherCollectivesAndStartsThatTheServersReject() {
        return Cases.run(build, launch(4, 2, "auto").env("BLUEJAY_THRESHOLD", "0"), "rejected-others")
                .tests(result -> assertThat(Result.COLLECTIVES)
                        .map(result::summary)
                        .allMatch(summary -> summary.endsWith(" failed, 12 redone by the host)")));
    }

    /** The hosts share a machine with their servers, so calls are staged unless the launch asks otherwise. */
    void assertAllOffloadedByItsRoute(Result result) {
        result.assertAllOffloaded();
        if (transportOptions.contains("direct")) {
            result.assertDirect();
        } else {
            result.assertStaged();
        }
    }

    Launch launch(int ranks, int nodes, String mode) {
        return build.launch(ranks, nodes, mode)
                .options(transportOptions.toArray(String[]::new))
                .deadline(Duration.ofMinutes(8));
    }
}
