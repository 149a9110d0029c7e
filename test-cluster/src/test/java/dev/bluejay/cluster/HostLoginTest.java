package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.SshCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Behind a real sshd, where ssh's own user and port are wrong for the hosts. */
@Tag("long")
class HostLoginTest {
    @Test
    void logsInAsTheHostfileSays(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("hosts"), "tester@host1 port=22\nhost2 username=tester port=22\n");
        try (SshCluster cluster = new SshCluster(folder.resolve("machines"))) {
            Files.writeString(
                    folder.resolve("machines/home/.ssh/config"),
                    "Host host1 host2\nUser nobody\nPort 23\n",
                    StandardOpenOption.APPEND);

            Result result = Launch.onMachines(2)
                    .in(folder)
                    .through(cluster.enter())
                    .options(SshCluster.options())
                    .options("--hostfile", "hosts", "--dpu-pattern", "{host}-bf")
                    .program("sh", "-c", "echo on $(hostname)")
                    .run();

            assertThat(result.assertSucceeded().out()).contains("on host1", "on host2");
        }
    }
}
