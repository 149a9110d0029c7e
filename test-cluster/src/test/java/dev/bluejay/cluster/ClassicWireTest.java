package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Guest;
import dev.bluejay.cluster.harness.InGuest;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@InGuest
@Tag("long")
class ClassicWireTest {
    /** The status is the servers', if both clients succeed. */
    private static final String SCRIPT = """
            mpirun --allow-run-as-root --bind-to none --oversubscribe -n 2 --mca pml ob1 --mca btl self,vader \\
              "$0" serve --classic --staging 16MiB &
            servers=$!
            target/classic-client 192.0.2.1 9999 0 2 &
            target/classic-client 192.0.2.1 10000 1 2 && wait $! && wait $servers
            """;

    @Test
    void servesClassicClientsAndExitsAfterTheirGoodbyes() {
        ProcessBuilder compiler = new ProcessBuilder(
                "cc",
                "-O2",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-o",
                "target/classic-client",
                "src/test/c/classic_client.c",
                "-lrdmacm",
                "-libverbs");
        Running.run(compiler, Duration.ofMinutes(1)).assertSucceeded();

        Result result = Guest.run(
                Checkout.ROOT.resolve("test-cluster"), List.of("sh", "-c", SCRIPT, Checkout.script("bluejay")));

        assertThat(result.assertSucceeded().out()).contains("classic client 0 is right", "classic client 1 is right");
        assertThat(result.err())
                .contains("request 4 of rank 0 has failed: rank 1: datatype 20 is a padded pair")
                .doesNotContain("lost");
    }
}
