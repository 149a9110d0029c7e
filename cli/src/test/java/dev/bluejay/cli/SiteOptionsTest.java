package dev.bluejay.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bluejay.cli.hostfile.Host;
import dev.bluejay.cli.site.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class SiteOptionsTest {
    private static final Host HOST = new Host("n1", OptionalInt.empty(), "a test");

    @TempDir
    Path folder;

    @Test
    void givesWhatTheUserHasLeftOut() throws IOException {
        Files.writeString(folder.resolve("dpus"), "n1 from-file\n");
        SiteOptions site =
                read("\uFEFF# ours\r\n--dpufile dpus\n\n--servers-per-dpu=2 --dpu-env 'A=a b' --dpu-env B=b\n");
        DpuOptions silent = new DpuOptions();
        DpuOptions own = CommandLine.populateCommand(new DpuOptions(), "--dpu-pattern={host}-bf", "--dpu-env=B=mine");

        site.fill(silent);
        site.fill(own);

        assertThat(silent.pairing(List.of(HOST)).dpuOf(HOST).name()).isEqualTo("from-file");
        assertThat(own.pairing(List.of(HOST)).dpuOf(HOST).name()).isEqualTo("n1-bf");
        assertThat(own.serversEach()).isEqualTo(2);
        assertThat(own.setup(List.of()).variables()).isEqualTo(Map.of("A", "a b", "B", "mine"));
    }

    @Test
    void refusesAMistakeWithItsLineAndAHugeFileWithTheLimit() {
        assertThatThrownBy(() -> read("\n--dpu-patern x\n")).hasMessageContainingAll("site.options:2", "--dpu-patern");
        assertThatThrownBy(() -> read("--dpu-prefix '/opt\n")).hasMessageContainingAll("site.options:1", "quote");
        assertThatThrownBy(() -> read("--dpufile a\n--dpufile b\n")).hasMessageContaining("only once");
        assertThatThrownBy(() -> SiteOptions.read(Path.of("/dev/zero"))).hasMessageContaining("64 KiB");
        assertThatThrownBy(() -> SiteOptions.read(folder.resolve("absent"))).hasMessageContaining("no such file");
    }

    @Test
    void choosesVariablesForServersByNameOrPrefix() {
        Map<String, String> own = Map.of("UCX_TLS", "rc", "UCX_LOG_LEVEL", "info", "A", "a", "B", "b");

        assertThat(Environment.choose("-x", List.of("UCX_*", "A", "UCX_TLS=*"), own))
                .isEqualTo(Map.of("UCX_TLS", "*", "UCX_LOG_LEVEL", "info", "A", "a"));
        assertThatThrownBy(() -> Environment.choose("-x", List.of("C"), own)).hasMessageContaining("not set");
        assertThatThrownBy(() -> Environment.choose("-x", List.of("a;b=c"), own))
                .hasMessageContaining("NAME=VALUE");
    }

    private SiteOptions read(String text) throws IOException {
        return SiteOptions.read(Files.writeString(folder.resolve("site.options"), text));
    }
}
