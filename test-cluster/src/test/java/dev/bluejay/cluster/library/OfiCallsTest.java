package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SANITIZED;
import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;

import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The C library on {@code ofi} over TCP. */
class OfiCallsTest {
    @Tag("long")
    @TestFactory
    Stream<DynamicTest> someCallsOnOneLane() {
        return someCalls("1");
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicTest> someCallsOnThreeLanes() {
        return someCalls("3");
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> calls() {
        return onOneAndThreeLanes(SYSTEM, CallsContract::calls);
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> randomCalls() {
        return onOneAndThreeLanes(SANITIZED, CallsContract::randomCalls);
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> threadsAndPinnedMemory() {
        return onOneAndThreeLanes(SYSTEM, CallsContract::threadsAndPinnedMemory);
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicContainer> errorsAndIntercommunicators() {
        return onOneAndThreeLanes(SANITIZED, CallsContract::errorsAndIntercommunicators);
    }

    private static Stream<DynamicTest> someCalls(String lanes) {
        return Cases.run(
                        SYSTEM,
                        overTcp(SYSTEM, lanes).launch(3, 2, "always"),
                        "blocks",
                        "progress",
                        "arrival",
                        "collectives",
                        "persistent",
                        "memory",
                        "pages")
                .allOffloaded();
    }

    private static Stream<DynamicContainer> onOneAndThreeLanes(
            Build build, Function<CallsContract, Stream<DynamicTest>> suite) {
        return Stream.of("1", "3").map(lanes -> dynamicContainer(lanes + " lanes", suite.apply(overTcp(build, lanes))));
    }

    private static CallsContract overTcp(Build build, String lanes) {
        return new CallsContract(build, "--transport", "ofi", "--ofi-provider", "tcp", "--lanes", lanes) {};
    }
}
