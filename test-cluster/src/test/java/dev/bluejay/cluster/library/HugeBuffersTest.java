package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;

import dev.bluejay.cluster.harness.Launch;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Needs about 10 GiB of memory. */
@Tag("long")
class HugeBuffersTest {
    @TestFactory
    @ResourceLock("gigabytes of memory")
    Stream<DynamicTest> bytesPast2And4GiB() {
        Launch launch = SYSTEM.launch(2, 2, "always").deadline(Duration.ofMinutes(20));
        return Cases.run(SYSTEM, launch, "huge").allOffloaded();
    }
}
