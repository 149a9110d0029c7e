package dev.bluejay.cluster.ranks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The processes of the run that this rank belongs to. */
final class RunProcesses {
    private RunProcesses() {}

    static List<ProcessHandle> servers() {
        ProcessHandle launcher = ProcessHandle.current();
        while (!hasArgument(launcher, "dev.bluejay.cli.Main")) {
            launcher = launcher.parent().orElseThrow();
        }
        List<ProcessHandle> servers = launcher.descendants()
                .filter(each -> hasArgument(each, "serve"))
                .toList();
        Check.that(!servers.isEmpty(), "the run has servers");
        return servers;
    }

    static ProcessHandle server(int number) {
        return servers().stream()
                .filter(each -> environmentOf(each).contains("OMPI_COMM_WORLD_RANK=" + number))
                .findFirst()
                .orElseThrow();
    }

    private static boolean hasArgument(ProcessHandle process, String argument) {
        return List.of(process.info().arguments().orElse(new String[0])).contains(argument);
    }

    private static List<String> environmentOf(ProcessHandle process) {
        try {
            return List.of(Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1)
                    .split("\0"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
