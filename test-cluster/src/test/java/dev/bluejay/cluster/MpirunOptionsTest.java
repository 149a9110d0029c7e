package dev.bluejay.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code run} where mpirun stood, on emulated nodes. The program is whereabouts.c, as {@code app}. */
class MpirunOptionsTest {
    private static final int HOST = 5;
    private static final int SERVER = 6;

    @TempDir
    Path folder;

    @Test
    void runsProgramsThatColonsJoinEachWithItsOptions() throws IOException {
        runsProgramsThatColonsJoinUnder(Mpi.OPEN_MPI);
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_5", "MPICH", "MPICH_5"})
    void runsProgramsThatColonsJoinUnder(Mpi mpi) throws IOException {
        String line = mpi.name().startsWith("MPICH")
                ? "-genv BLUEJAY_MODE always -ppn 1 --nodes 2 -env WORD sea -np 1 one/app a : -n 3 -env WORD=air"
                : "-x BLUEJAY_MODE=always --map-by node --mca btl self,tcp -x WORD=sea -np 1 one/app a : -n 3 -x WORD=air";

        List<String[]> ranks = run(mpi, line + " -wdir one ./app b");

        assertThat(ranks)
                .extracting(rank -> String.join(" ", List.of(rank).subList(0, HOST)))
                .containsExactly(
                        "0 0 " + folder.getFileName() + " sea a", "1 1 one air b", "2 1 one air b", "3 1 one air b");
        assertThat(sharing(ranks, SERVER)).isEqualTo("0101");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OPEN_MPI   | -np 5 --nodes 3 --mpirun-args=--bynode          | 01201
            OPEN_MPI   | -np 5 --map-by ppr:2:node                       | 00112
            OPEN_MPI   | -np 4 --map-by core --bind-to none              | 0011
            OPEN_MPI   | --nodes 2 -H a,b:3                              | 0111
            OPEN_MPI   | -np 5 --nodes 2 -H a,b:2 --oversubscribe        | 00111
            OPEN_MPI_5 | -N 2 --nodes 2                                  | 0011
            OPEN_MPI_5 | -np 3 -H localhost --map-by=node:OVERSUBSCRIBE  | 010
            MPICH_5    | -np 5 --nodes 2 -hosts a:2,b                    | 00100
            """)
    void dealsRanksToNodesAsTheLauncherWould(Mpi mpi, String options, String servers) throws IOException {
        assertThat(sharing(run(mpi, "--mode always " + options + " one/app"), SERVER))
                .isEqualTo(servers);
    }

    /** The server of node 0 is at 198.18.1.1. */
    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OPEN_MPI   | -np 4 --map-by node one/app                          | 0101
            OPEN_MPI   | -np 1 one/app : -np 3 one/app                        | 0011
            OPEN_MPI   | -np 5 -H a,b:2 --oversubscribe one/app               | 00111
            OPEN_MPI_5 | -np 4 --map-by node --oversubscribe one/app          | 0101
            OPEN_MPI_5 | -H a,b:3 -np 2 one/app : -np 2 one/app               | 0111
            MPICH_5    | -ppn 1 --nodes 2 -np 1 one/app : -np 2 one/app       | 010
            """)
    void givesEachRankTheServerOfItsNamespace(Mpi mpi, String line, String nodes) throws IOException {
        Launch.assumeUserNamespaces();

        List<String[]> ranks = run(mpi, "--mode always --link unshaped --dpu-link unshaped " + line);

        assertThat(sharing(ranks, HOST)).isEqualTo(nodes);
        for (int rank = 0; rank < ranks.size(); rank++) {
            String[] words = ranks.get(rank);
            String[] servers = words[SERVER].split(",", -1);
            int node = Integer.parseInt(words[HOST].substring("node".length()));
            assertThat(servers[rank * servers.length / ranks.size()]).contains("//198.18.1." + (node + 1) + ":");
        }
    }

    @Test
    @Tag("long")
    void tellsRanksInAutoOfTheirNodesServers() {
        Result result = Launch.line("-np", "3", "--map-by", "node", "sh", "-c")
                .options("echo $OMPI_COMM_WORLD_RANK $BLUEJAY_SERVER_NUMBERS")
                .run();

        assertThat(result.assertSucceeded().out().lines()).containsExactlyInAnyOrder("0 0", "1 1", "2 0");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({"OPEN_MPI, --nodes=1", "OPEN_MPI, --link=unshaped", "OPEN_MPI_5, --nodes=1", "MPICH, --link=unshaped"})
    void bindsRanksAsTheLauncherDoes(Mpi mpi, String site) {
        Launch.assumeUserNamespaces();
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "there is one core");
        String unit = mpi == Mpi.MPICH ? "-bind-to hwthread" : "--use-hwthread-cpus --bind-to hwthread";

        Result result = Launch.line("--mpirun", mpi.mpirun(), "--mode=off", "-H", "a:2", site, "-np", "2")
                .options(unit.split(" ", -1))
                .options("grep", "Cpus_allowed_list", "/proc/self/status")
                .run();

        assertThat(result.assertSucceeded().out().lines())
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(line -> line.matches("\\S+\\s+\\d+"));
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({
        "OPEN_MPI, --enable-recovery",
        "OPEN_MPI_5, --enable-recovery",
        "OPEN_MPI_5, --runtime-options recoverable",
        "OPEN_MPI_5, --with-ft ulfm"
    })
    void letsARankOutliveAnotherIfAsked(Mpi mpi, String option) {
        Result result = Launch.line("--mpirun", mpi.mpirun(), "-np", "2")
                .options(option.split(" ", -1))
                .program("sh", "-c", "[ $OMPI_COMM_WORLD_RANK = 1 ] || kill -9 $$; sleep 4; echo survived")
                .run();

        assertThat(result.out().lines()).as("%s", result).contains("survived");
    }

    @Test
    @Tag("long")
    void keepsTheRecoveryOfOpenMpi5FromTheServers() throws IOException {
        Launch launch = Launch.of(1, 2)
                .env("PATH", Path.of(Mpi.OPEN_MPI_5.mpirun()).getParent() + ":" + System.getenv("PATH"))
                .env("PRTE_MCA_runtime_options", "recoverable")
                .env("PRTE_MCA_state_base_recoverable", "1")
                .options("--mode", "always")
                .program("sh", "-c", "echo started; read -r _");

        try (Running run = launch.start()) {
            run.awaitOutput("started");
            ProcessHandle mpirun = run.server(0);
            while (!mpirun.info().command().orElseThrow().contains("/prte")) {
                mpirun = mpirun.parent().orElseThrow();
            }
            Path variables = Path.of("/proc/" + mpirun.pid(), "environ");

            assertThat(Files.readString(variables, StandardCharsets.ISO_8859_1))
                    .contains("PRTE_MCA_state_base_recoverable=0")
                    .doesNotContain("=recoverable");
        }
    }

    @Test
    @Tag("long")
    void startsTheServersFirstForAThresholdThatAnOptionSets() {
        Launch.line("-np", "2", "-x", "BLUEJAY_THRESHOLD=1 KiB", "--staging", "16MiB")
                .program("sh", "-c", "[ -n \"$BLUEJAY_SERVERS\" ] && exec $0", Mpi.OPEN_MPI.compileExample())
                .run()
                .assertAllOffloaded();
    }

    /** Returns each rank's words, once all their calls were offloaded. */
    private List<String[]> run(Mpi mpi, String line) throws IOException {
        Path app = Files.createDirectory(folder.resolve("one")).resolve("app");
        Files.createSymbolicLink(app, Path.of(mpi.compileProgram("whereabouts")));
        Result result = Launch.line(("--staging 16MiB " + line).split(" +", -1))
                .in(folder)
                .run();
        return result.assertAllOffloaded()
                .out()
                .lines()
                .sorted()
                .map(rank -> rank.split(" ", -1))
                .toList();
    }

    /** Numbers the values of a column as they first appear. */
    private static String sharing(List<String[]> ranks, int column) {
        List<String> values = ranks.stream().map(rank -> rank[column]).toList();
        List<String> distinct = values.stream().distinct().toList();
        return values.stream().map(value -> "" + distinct.indexOf(value)).collect(joining());
    }
}
