package dev.bluejay.cluster.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nodes shaped like a BlueField's, on which a server has one port. */
class DpuLinkTest {
    private static final long BLOCK_BYTES = 4 << 20;

    /** Checks one alltoall between two ranks, and stays until its input ends. */
    private static final String PROGRAM = """
            import sys
            from mpi4py import MPI
            world, size = MPI.COMM_WORLD, int(sys.argv[1])
            got = bytearray(2 * size)
            world.Ialltoall(b"".join(bytes([1 + 2 * world.rank + to]) * size for to in (0, 1)), got).Wait()
            assert got == b"".join(bytes([1 + 2 * source + world.rank]) * size for source in (0, 1))
            world.Barrier()
            if world.rank == 0:
                print("exchanged", flush=True)
                sys.stdin.read()
            """;

    @BeforeAll
    static void needUserNamespaces() {
        Launch.assumeUserNamespaces();
    }

    /** Two blocks come from the host and one from the other server, and as many leave. */
    @Test
    @Tag("long")
    void takesAllOfAServersStagedBytesThroughItsShapedPort() throws IOException {
        try (Running run = exchange("always").options("--route", "staged").start()) {
            run.awaitOutput("exchanged");
            Ports ports = Ports.ofFirstCard(run);

            assertThat(ports.blocksInAndOut("dpu")).containsExactly(3L, 3L);
            assertThat(ports.blocksInAndOut("host")).containsExactly(2L, 2L);
            assertThat(ports.blocksInAndOut("wire")).containsExactly(1L, 1L);
            assertThat(run.finish("").assertAllOffloaded().routes()).endsWith("0 direct, 2 staged (2 as asked)");
        }
    }

    /** One block comes from the other node's host, and goes to this one's. */
    @Test
    void choosesTheDirectRouteWhichTakesEachBlockThroughThePortOnceEachWay() throws IOException {
        try (Running run = exchange("always").start()) {
            run.awaitOutput("exchanged");
            Ports ports = Ports.ofFirstCard(run);

            assertThat(ports.limit("wire")).contains("rate 2Gbit");
            assertThat(ports.limit("dpu")).contains("rate 1Gbit");
            assertThat(ports.limit("host")).doesNotContain("rate");
            assertThat(tc(run.server(0), "eth0")).contains("rate 1Gbit");
            assertThat(ports.blocksInAndOut("dpu")).containsExactly(1L, 1L);
            assertThat(ports.blocksInAndOut("host")).containsExactly(1L, 1L);
            assertThat(ports.blocksInAndOut("wire")).containsExactly(1L, 1L);
            assertThat(run.finish("").assertAllOffloaded().assertDirect().err())
                    .contains("1 Gbit/s DPU ports", "transport ofi+tcp");
        }
    }

    @Test
    @Tag("long")
    void keepsTheHostsMpiOffTheDpusPort() throws IOException {
        try (Running run = exchange("off").start()) {
            run.awaitOutput("exchanged");
            Ports ports = Ports.ofFirstCard(run);

            assertThat(ports.blocksInAndOut("dpu")).containsExactly(0L, 0L);
            assertThat(ports.blocksInAndOut("wire")).containsExactly(1L, 1L);
            run.finish("").assertSucceeded();
        }
    }

    @Test
    @Tag("long")
    void servesAnOrdinaryUser() {
        exchange("always")
                .through("unshare", "--map-user=1000", "--map-group=1000")
                .run()
                .assertAllOffloaded();
    }

    @Test
    @Tag("long")
    void hasTheDoctorCheckThatEachDpuReachesEveryHost() {
        assertThat(Launch.command("doctor", "--link", "unshaped", "--dpu-link", "unshaped")
                        .assertSucceeded()
                        .out())
                .contains("OK   direct route: each DPU has read from every host");
        assertThat(Launch.command("doctor", "--host-link", "unshaped")
                        .assertSucceeded()
                        .out())
                .containsPattern(
                        "WARN direct route: rank \\d has no data lane to server \\d: cannot connect to .*unreachable");
    }

    @ParameterizedTest
    @CsvSource({
        "--dpu-link 1gbit, --dpu-link needs --link",
        "--link 1gbit --dpu-link 1gbit --host-link 1gbit, give one",
        "--link 1gbit --dpu-link 1gbit --transport local, local cannot cross --dpu-link"
    })
    void refusesOptionsThatDoNotFit(String options, String cause) {
        Result result =
                Launch.of(2, 2).options(options.split(" ")).program("true").run();

        assertThat(result.status()).isOne();
        assertThat(result.err()).contains(cause).hasLineCount(1);
    }

    private static Launch exchange(String mode) {
        return Launch.of(2, 2)
                .options("--link", "2gbit", "--dpu-link", "1gbit", "--mode", mode)
                .program("/usr/bin/python3", "-c", PROGRAM, "" + BLOCK_BYTES);
    }

    private static String tc(ProcessHandle process, String device) {
        String script = "PATH=$PATH:/usr/sbin; [ $(id -u) = 0 ] || user='--user --preserve-credentials';"
                + " nsenter --target $0 --net $user tc qdisc show dev $1";
        return Running.run(new ProcessBuilder("sh", "-c", script, "" + process.pid(), device), Duration.ofMinutes(1))
                .assertSucceeded()
                .out();
    }

    /** The ports of a node's switch, seen through the process that holds its namespace. */
    private record Ports(ProcessHandle holder) {
        static Ports ofFirstCard(Running run) {
            return new Ports(run.handle()
                    .children()
                    .filter(child -> child.info().commandLine().orElse("").contains("hostname card0;"))
                    .findFirst()
                    .orElseThrow());
        }

        String limit(String port) {
            return tc(holder, port);
        }

        /** Whole blocks: headers and control messages add far less than one. */
        List<Long> blocksInAndOut(String port) throws IOException {
            String[] counters = Files.readAllLines(Path.of("/proc/" + holder.pid() + "/net/dev")).stream()
                    .map(line -> line.strip().split("[: ]+", -1))
                    .filter(words -> words[0].equals(port))
                    .findFirst()
                    .orElseThrow();
            return List.of(Long.parseLong(counters[1]) / BLOCK_BYTES, Long.parseLong(counters[9]) / BLOCK_BYTES);
        }
    }
}
