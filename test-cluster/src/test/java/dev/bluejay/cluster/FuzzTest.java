package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fixed number of inputs from a fixed seed, for each decoder. */
class FuzzTest {
    @ParameterizedTest
    @ValueSource(strings = {"host", "server", "native"})
    @Tag("long")
    void findsNothing(String target) {
        ProcessBuilder fuzz = new ProcessBuilder(Checkout.script("fuzz"), "--no-build", "--short", target);

        assertThat(Running.run(fuzz, Duration.ofMinutes(8)).assertSucceeded().err())
                .contains(target + " found nothing");
    }
}
