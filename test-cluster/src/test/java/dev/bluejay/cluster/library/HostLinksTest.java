package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Endless;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hosts and their servers in different network namespaces, over {@code ofi}. */
class HostLinksTest {
    private static final long MIB = 1 << 20;

    /** Of the counters of a device in /proc/net/dev. */
    private static final int RECEIVED_BYTES = 0;

    private static final int SENT_BYTES = 8;

    @BeforeAll
    static void needUserNamespaces() {
        Launch.assumeUserNamespaces();
    }

    @Test
    @Tag("long")
    void deliversToACProgramThatSleeps() {
        Cases cases = Cases.run(Build.SYSTEM, twoLinks(3).options("--mode", "always"), "progress", "arrival");

        cases.assertAllPassed();
        assertThat(cases.names()).contains("data_arrives_while_the_program_sleeps");
        assertThat(cases.result().assertAllOffloaded().err()).contains("transport ofi+tcp", "2 lanes");
    }

    @Test
    @Tag("long")
    void deliversToAJavaProgramThatSleeps() {
        Result result = twoLinks(2)
                .java(GoodCalls.class, "sizes", "dataArrivesWithNoCall")
                .run();

        assertThat(result.assertAllOffloaded().out()).contains("passed sizes", "passed dataArrivesWithNoCall");
    }

    @Test
    void carriesDataBothWaysOnEveryLinkBetweenNamespaces() {
        try (Running run = twoLinks(2).java(Endless.class).start()) {
            run.awaitOutput("rank 1 is");
            List<ProcessHandle> processes = Stream.of("serve", Endless.class.getName())
                    .flatMap(word -> run.descendantsWith(word).stream())
                    .toList();

            assertThat(processes).hasSize(4);
            assertThat(processes.stream().map(HostLinksTest::namespaceOf)).doesNotHaveDuplicates();
            for (ProcessHandle process : processes) {
                for (String link : List.of("host0", "host1")) {
                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> counter(process, link, RECEIVED_BYTES) > 8 * MIB
                                    && counter(process, link, SENT_BYTES) > 8 * MIB);
                }
            }
        }
    }

    @Test
    @Tag("long")
    void keepsTheHostsMpiOffTheLinksAndShapesThem() {
        String program = """
                import os
                from mpi4py import MPI
                MPI.COMM_WORLD.Alltoall(bytes(8 << 20), bytearray(8 << 20))
                for link in "host0", "host1":
                    os.system(f"PATH=$PATH:/usr/sbin; tc -s qdisc show dev {link} | xargs")
                """;
        Result result = twoLinks(2)
                .options("--mode", "off")
                .program("/usr/bin/python3", "-c", program)
                .run();

        assertThat(result.assertSucceeded().out().lines())
                .hasSize(4)
                .allMatch(line -> line.matches(".*rate 4Gbit.* Sent [0-9]{1,4} bytes.*"));
    }

    @Test
    void refusesATransportThatCannotCross() {
        Result result =
                twoLinks(2).options("--transport", "local").program("true").run();

        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("local cannot cross --host-link").hasLineCount(1);
    }

    private static Launch twoLinks(int ranks) {
        return Launch.of(ranks, 2).options("--host-link", "4gbit", "--host-links", "2", "--staging", "32MiB");
    }

    private static Path namespaceOf(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/ns/net"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long counter(ProcessHandle process, String device, int column) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/net/dev")).stream()
                .map(line -> List.of(line.strip().split("[: ]+", -1)))
                .filter(words -> words.getFirst().equals(device))
                .mapToLong(words -> Long.parseLong(words.get(1 + column)))
                .sum();
    }
}
