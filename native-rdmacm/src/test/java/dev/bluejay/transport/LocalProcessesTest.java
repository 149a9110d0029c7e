package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the cases of {@code src/test/c/local_processes.c}. */
class LocalProcessesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "deregistering_is_a_fence",
                "closing_is_a_fence",
                "a_child_that_cleans_up_leaves_the_lane_alone",
                "a_killed_host_is_lost_though_its_child_lives",
                "silent_and_confused_peers_are_dropped"
            })
    void holdsBetweenProcesses(String name, @TempDir Path folder) throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder("target/native/tests/local_processes", name)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("ended in time").isTrue();
            assertThat(process.exitValue()).as(Files.readString(output)).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}
