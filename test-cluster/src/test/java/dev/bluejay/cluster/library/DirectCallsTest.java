package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SANITIZED;
import static dev.bluejay.cluster.library.Build.SYSTEM;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The C cases on the direct route. RealVerbsTest has some on real verbs. */
class DirectCallsTest {
    @TestFactory
    Stream<DynamicTest> someCallsOverTcp() {
        return Cases.run(
                        SYSTEM,
                        direct(SYSTEM, "ofi").launch(3, 2, "always"),
                        "blocks",
                        "types",
                        "progress",
                        "arrival",
                        "collectives",
                        "persistent",
                        "memory",
                        "pages")
                .allOffloaded();
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicTest> callsOverTcp() {
        return direct(SYSTEM, "ofi").calls();
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicTest> randomCallsOverTcp() {
        return direct(SANITIZED, "ofi").randomCalls();
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicTest> threadsAndPinnedMemoryOverTcp() {
        return direct(SYSTEM, "ofi").threadsAndPinnedMemory();
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicTest> errorsAndIntercommunicatorsOverTcp() {
        return direct(SANITIZED, "ofi").errorsAndIntercommunicators();
    }

    @Tag("long")
    @TestFactory
    Stream<DynamicTest> randomCallsOnLocal() {
        return direct(SYSTEM, "local").randomCalls();
    }

    private static CallsContract direct(Build build, String transport) {
        return new CallsContract(build, "--transport", transport, "--route", "direct") {};
    }
}
