package dev.bluejay.cluster.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The small commands for what Java cannot do itself. The soak uses them too, which has no test library. */
public final class Commands {
    private Commands() {}

    public static void run(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join();
        if (process.isAlive() || process.exitValue() != 0) {
            process.toHandle().destroyForcibly();
            throw new IOException(String.join(" ", command) + " failed: "
                    + new String(process.getInputStream().readAllBytes(), UTF_8).strip());
        }
    }

    /** Takes down the link of the emulated node that this server is on. */
    public static void cutLinkOf(ProcessHandle server) throws IOException {
        if (sharesNamespace(server, "net")) {
            throw new IOException("will not cut the link of process " + server.pid() + ": it is this machine's own");
        }
        List<String> command = new ArrayList<>(List.of("nsenter", "--target", "" + server.pid(), "--net"));
        if (!sharesNamespace(server, "user")) {
            command.addAll(List.of("--user", "--preserve-credentials"));
        }
        command.addAll(List.of("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin ip link set eth0 down"));
        Commands.run(command.toArray(String[]::new));
    }

    private static boolean sharesNamespace(ProcessHandle process, String kind) throws IOException {
        return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/ns/" + kind))
                .equals(Files.readSymbolicLink(Path.of("/proc/self/ns/" + kind)));
    }
}
