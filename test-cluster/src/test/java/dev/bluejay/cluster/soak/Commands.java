package dev.bluejay.cluster.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** The small commands for what Java cannot do itself. */
final class Commands {
    private Commands() {}

    static void run(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join();
        if (process.isAlive() || process.exitValue() != 0) {
            process.toHandle().destroyForcibly();
            throw new IOException(String.join(" ", command) + " failed: "
                    + new String(process.getInputStream().readAllBytes(), UTF_8).strip());
        }
    }
}
