package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs the programs of {@code src/test/c}, and the system's. */
final class Programs {
    static final List<String> ADMISSION_CASES = List.of(
            "a_lane_past_the_limit_is_refused_until_one_closes",
            "a_handshake_past_the_limit_is_refused_until_one_ends",
            "a_stale_handshake_is_dropped_though_nobody_else_comes");

    private static final int SKIPPED = 77;

    private Programs() {}

    static void assertPasses(String program, String provider, String name) {
        run("target/native/tests/" + program, provider, name);
    }

    /** Returns the output of a command that must succeed. */
    static String run(String... command) {
        try {
            Path output = Files.createTempFile("bluejay-test", ".out");
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                process.getOutputStream().close();
                assertThat(process.waitFor(2, TimeUnit.MINUTES))
                        .as("ended in time")
                        .isTrue();
                String text = Files.readString(output);
                assumeFalse(process.exitValue() == SKIPPED, text);
                assertThat(process.exitValue()).as(text).isZero();
                return text;
            } finally {
                process.destroyForcibly();
                Files.delete(output);
            }
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
