package dev.bluejay.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class WarmUpTest {
    @Test
    void givesWayOnItsOwnThreadAlone() throws Exception {
        int before = niceness();
        FutureTask<Integer> lowered = new FutureTask<>(() -> {
            WarmUp.giveWay();
            return niceness();
        });
        Thread.ofPlatform().start(lowered);

        assertThat(lowered.get()).isEqualTo(Math.min(19, before + 10));
        assertThat(niceness()).isEqualTo(before);
    }

    private static int niceness() throws IOException {
        String status = Files.readString(Path.of("/proc/thread-self/stat"));
        return Integer.parseInt(status.substring(status.lastIndexOf(')') + 2).split(" ", -1)[16]);
    }

    @Test
    void takesEightCallsARoundToTheirEndOnBothEnginesUntilItIsNoLongerWanted() {
        int[] rounds = {0};

        assertThat(WarmUp.run(() -> rounds[0]++ < 3)).isEqualTo(3 * 8 * 2);
    }
}
