package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SANITIZED;
import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;

import dev.bluejay.cluster.harness.Launch;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The C library on {@code ofi}. */
class OfiCallsTest {
    @TestFactory
    Stream<DynamicContainer> callsOverTcp() {
        return onOneAndThreeLanes(
                lanes -> Cases.run(SYSTEM, overTcp(SYSTEM, 3, 2, lanes), "blocks", "progress", "memory")
                        .allOffloaded());
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> allCallsOverTcp() {
        return onOneAndThreeLanes(lanes -> Cases.run(
                        SYSTEM, overTcp(SYSTEM, 8, 3, lanes), "blocks", "types", "requests", "progress", "memory")
                .allOffloaded());
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> randomCallsInPiecesOverTcp() {
        return onOneAndThreeLanes(lanes -> {
            Launch launch = overTcp(SANITIZED, 7, 3, lanes)
                    .options("--staging", "1MiB")
                    .env("BLUEJAY_MAX_REGION_MIB", "1")
                    .env("TEST_SEED", "" + lanes);
            return Cases.run(SANITIZED, launch, "random").allOffloaded();
        });
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> threadsAndPinnedMemoryOverTcp() {
        return onOneAndThreeLanes(lanes -> Cases.run(
                        SYSTEM, overTcp(SYSTEM, 4, 2, lanes).env("BLUEJAY_CACHE", "4MiB"), "threads", "pinning")
                .allOffloaded());
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> errorsOverTcp() {
        return onOneAndThreeLanes(
                lanes -> Cases.run(SANITIZED, overTcp(SANITIZED, 5, 2, lanes), "failures", "unpinnable", "arguments")
                        .tests(result -> assertThat(result.summary()).contains(" failed")));
    }

    /** These cases get wrong data if libfabric caches a registration. */
    @Tag("guest")
    @TestFactory
    @Tag("long")
    Stream<DynamicTest> memoryOverVerbs() {
        Launch launch = SYSTEM.launch(2, 2, "always")
                .inGuest()
                .options("--transport", "ofi", "--ofi-provider", "verbs", "--staging", "4MiB");
        return Cases.run(SYSTEM, launch, "memory").allOffloaded();
    }

    private static Stream<DynamicContainer> onOneAndThreeLanes(IntFunction<Stream<DynamicTest>> run) {
        return Stream.of(1, 3).map(lanes -> dynamicContainer(lanes + " lanes", run.apply(lanes)));
    }

    private static Launch overTcp(Build build, int ranks, int nodes, int lanes) {
        return build.launch(ranks, nodes, "always")
                .options("--transport", "ofi", "--ofi-provider", "tcp", "--lanes", "" + lanes)
                .deadline(Duration.ofMinutes(8));
    }
}
