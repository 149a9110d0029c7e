package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.console.ConsoleLauncher;

/** Runs the rdmacm contract where there is always a device: in the Soft-RoCE guest, which has its own deadline. */
@Tag("guest")
class SoftRoceTest {
    @Test
    void keepsTheContractOnRealVerbs() throws Exception {
        Process guest = new ProcessBuilder(
                        "../scripts/soft-roce",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Dbluejay.requireRdma=true",
                        "--class-path=" + System.getProperty("java.class.path"),
                        ConsoleLauncher.class.getName(),
                        "execute",
                        "--disable-banner",
                        "--disable-ansi-colors",
                        "--fail-if-no-tests",
                        "--select-class=" + RdmacmTransportTest.class.getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(guest.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        System.out.print(output);

        assertThat(guest.waitFor()).isZero();
        assertThat(output).contains(" 0 tests skipped", " 0 tests aborted", " 0 tests failed");
    }
}
