package dev.bluejay.cli.hostfile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Work that grew with the square of these sizes would take many times the deadline. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LimitsTest {
    private static final int MACHINES = 100_000;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"n#,n# d#", "n#.one,n# d#", "n#,n#.one d#", "n.rack#,n.rack# d#", "n#,d#"})
    void pairsAsManyHostsAsTheLimit(String hostLine, String dpuLine) throws IOException {
        List<Host> hosts = Hostfile.read(write("hosts", lines(MACHINES, hostLine)));
        Placement placement = Placement.oneEach(hosts, new Dpufile(write("dpus", lines(MACHINES, dpuLine)), hosts));

        assertThat(placement.dpus().stream().map(dpu -> dpu.name() + "\n").collect(joining()))
                .isEqualTo(lines(MACHINES, "d#"));
    }

    static Stream<Arguments> filesPastALimit() {
        return Stream.of(
                argumentSet("bytes", "a #" + "x".repeat(32 << 20), ": it is larger than the limit of 32 MiB"),
                argumentSet("lines", "\n".repeat(1 << 20) + "a", ": it has more than the limit of 1048576 lines"),
                argumentSet("a line", "a\nb" + " ".repeat(4096), ":2: it is longer than the limit of 4096 characters"),
                argumentSet("a name", "a".repeat(254), "' is longer than the limit of 253 characters"),
                argumentSet(
                        "machines",
                        lines(MACHINES + 1, "n#"),
                        ":100001: that is more than the limit of 100000 machines"));
    }

    @ParameterizedTest
    @MethodSource("filesPastALimit")
    void refusesAFileWithTheLimit(String text, String message) throws IOException {
        Path file = write("file", text);

        assertThatThrownBy(() -> Hostfile.read(file)).hasMessageEndingWith(message);
        assertThatThrownBy(() -> new Dpufile(file, List.of())).hasMessageEndingWith(message);
    }

    @Test
    void addsUpSlotsWithoutOverflow() throws IOException {
        List<Host> hosts = Hostfile.read(write("hosts", "a:99999\n".repeat(30_000)));
        Pairing pairing = Pairing.byPattern("{host}-bf");

        assertThat(Placement.deal(1 << 20, hosts, pairing, false).ranks()).isEqualTo(1 << 20);
        assertThatThrownBy(() -> Placement.deal((1 << 20) + 1, hosts, pairing, false))
                .hasMessageEndingWith("the limit of 1048576 ranks");
    }

    @Test
    void expandsSlurmListsAsLongAsTheLimit() {
        String oneByOne = lines(MACHINES, "n#").replace('\n', ',');

        assertThat(slurm("r[0-99]n[000-999]", "4(x100000)").getLast().name()).isEqualTo("r99n999");
        assertThat(slurm(oneByOne, "4,".repeat(MACHINES - 1) + "3").getLast().slots())
                .hasValue(3);
    }

    static Stream<Arguments> slurmListsPastALimit() {
        String machines = "the limit of 100000 machines";
        return Stream.of(
                argumentSet("one range", "n[0-999999999]", "", machines),
                argumentSet("a product", "r[1-9999]n[1-9999]", "", machines),
                argumentSet("many ranges", "n[" + "1-99999,".repeat(10_000) + "1]", "", machines),
                argumentSet("many items", "n[1-99999],".repeat(10_000), "", machines),
                argumentSet("many brackets", "n" + "[1]".repeat(40_000), "", "the limit of 16 pairs of brackets"),
                argumentSet("nesting", "[".repeat(60_000) + "]".repeat(60_000), "", "the limit is one level"),
                argumentSet("long names", "[1-99999]" + "n".repeat(100_000), "", "the limit of 253 characters"),
                argumentSet("tasks", "n1", "1(x99999),".repeat(10_000) + "1", machines),
                argumentSet("one count of tasks", "n1", "1(x999999999)", machines));
    }

    @ParameterizedTest
    @MethodSource("slurmListsPastALimit")
    void refusesASlurmListWithTheLimit(String nodes, String tasks, String message) {
        assertThatThrownBy(() -> slurm(nodes, tasks))
                .hasMessageStartingWith("SLURM_")
                .hasMessageEndingWith(message);
    }

    private static List<Host> slurm(String nodes, String tasks) {
        return Slurm.hosts(Map.of("SLURM_JOB_NODELIST", nodes, "SLURM_TASKS_PER_NODE", tasks));
    }

    /** Each has its number in place of {@code #}. */
    private static String lines(int count, String pattern) {
        return IntStream.range(0, count)
                .mapToObj(i -> pattern.replace("#", "" + i) + "\n")
                .collect(joining());
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }
}
