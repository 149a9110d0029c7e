package dev.bluejay.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bluejay.cli.shell.RemoteShell;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResultFilesTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void readsFilesUpToTheLimitAndNoDevice(boolean throughShell, @TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("rank-0"), "4 offloaded\ndirect 4\n");
        Files.createSymbolicLink(folder.resolve("rank-1"), Path.of("/dev/zero"));
        assertThat(read(throughShell, folder)).containsExactly("rank-0", "4 offloaded", "direct 4");

        try (RandomAccessFile large =
                new RandomAccessFile(folder.resolve("rank-2").toFile(), "rw")) {
            large.setLength((16 << 20) + 1);
        }
        assertThatThrownBy(() -> read(throughShell, folder))
                .hasMessageEndingWith("rank-2: it is larger than the limit of 16 MiB");
    }

    private static List<String> read(boolean throughShell, Path folder) {
        if (!throughShell) {
            return ResultFiles.read(folder);
        }
        try (RemoteShell shell = new RemoteShell(List.of("/bin/sh"))) {
            return ResultFiles.check(shell.run(ResultFiles.command(folder.toString()), Duration.ofMinutes(1))
                    .lines());
        }
    }
}
