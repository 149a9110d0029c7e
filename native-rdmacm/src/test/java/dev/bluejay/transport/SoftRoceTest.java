package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.console.ConsoleLauncher;

/** Runs the rdmacm tests where there is always a device: in the Soft-RoCE guest, which has its own deadline. */
@Tag("guest")
class SoftRoceTest {
    private static final String IN_GUEST = "bluejay.inGuest";

    static boolean isInGuest() {
        return Boolean.getBoolean(IN_GUEST);
    }

    @Test
    void keepsTheContractOnRealVerbs() throws Exception {
        assertPassInGuest(
                50,
                "--select-class=" + RdmacmTransportTest.class.getName(),
                "--select-class=" + GuestDevices.class.getName());
    }

    @Test
    @Tag("long")
    void holdsNoMoreAfterAThousandConnects() throws Exception {
        assertPassInGuest(
                1000,
                "--select-method=" + RdmacmTransportTest.class.getName()
                        + "#holdsNoMoreAfterManyConnectsHaveEndedInEveryWay");
    }

    @Test
    @Tag("long")
    void keepsTheContractOnLibfabricsVerbs() throws Exception {
        assertPassInGuest(50, "--select-class=" + OfiVerbsTransportTest.class.getName());
    }

    private static void assertPassInGuest(int connects, String... selectors) throws Exception {
        ProcessBuilder command = new ProcessBuilder(
                "../scripts/soft-roce",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-D" + IN_GUEST + "=true",
                "-Dbluejay.connects=" + connects,
                "--class-path=" + System.getProperty("java.class.path"),
                ConsoleLauncher.class.getName(),
                "execute",
                "--disable-banner",
                "--disable-ansi-colors",
                "--fail-if-no-tests");
        command.command().addAll(List.of(selectors));
        Process guest = command.redirectErrorStream(true).start();
        String output = new String(guest.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        System.out.print(output);

        assertThat(guest.waitFor()).isZero();
        assertThat(output).contains(" 0 tests skipped", " 0 tests aborted", " 0 tests failed");
    }
}
