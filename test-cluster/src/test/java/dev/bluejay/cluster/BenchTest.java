package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpi;
import dev.bluejay.cluster.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

/** Runs the benchmark briefly, to see that it works. No timing is asserted. */
class BenchTest {
    @TempDir
    Path folder;

    @Test
    @Tag("long")
    void reportsEveryContenderInEveryForm() throws Exception {
        Path json = folder.resolve("results.json");
        Path csv = folder.resolve("results.csv");
        Path plot = folder.resolve("results.svg");

        Result result = bench("--sizes 1001,64KiB", "--json=" + json, "--csv=" + csv, "--plot=" + plot);

        assertThat(outcomes(Files.readString(csv)))
                .containsExactly(
                        "alltoall,1001,open_mpi,2,false",
                        "alltoall,1001,progress_thread,2,false",
                        "alltoall,1001,bluejay,2,true",
                        "alltoall,1001,open_mpi_java,2,false",
                        "alltoall,1001,bluejay_java,2,true",
                        "alltoall,65536,open_mpi,2,false",
                        "alltoall,65536,progress_thread,2,false",
                        "alltoall,65536,bluejay,2,true",
                        "alltoall,65536,open_mpi_java,2,false",
                        "alltoall,65536,bluejay_java,2,true",
                        "transpose,2032128,open_mpi,2,false",
                        "transpose,2032128,progress_thread,2,false",
                        "transpose,2032128,bluejay,2,true");
        assertThat(Files.readAllLines(csv))
                .filteredOn(line -> line.startsWith("alltoall"))
                .noneMatch(
                        line -> line.substring(0, line.indexOf("MPI_Ialltoall")).contains(",,"));
        assertThat(values(Files.readString(json), "contender")).hasSize(13);
        assertThat(result.out()).containsPattern("Bluejay +yes").containsPattern("Open MPI +no");
        assertThat(parseXml(plot).getElementsByTagName("circle").getLength()).isEqualTo(2 * 3 * 2);
        assertThat(List.of(result.out(), Files.readString(json), Files.readString(csv), Files.readString(plot)))
                .allSatisfy(form -> assertThat(form).contains("local", "2 ranks on 2", "emulated"));
    }

    @Test
    @Tag("long")
    void comparesWithMpichsOwnAlltoallAndSaysSo() throws IOException {
        Path csv = folder.resolve("results.csv");
        Path plot = folder.resolve("results.svg");

        Result result =
                bench("--sizes 64KiB --no-app", "--mpirun=" + Mpi.MPICH.mpirun(), "--csv=" + csv, "--plot=" + plot);

        assertThat(outcomes(Files.readString(csv)))
                .containsExactly(
                        "alltoall,65536,open_mpi,2,false",
                        "alltoall,65536,progress_thread,2,false",
                        "alltoall,65536,bluejay,2,true");
        assertThat(List.of(result.out(), Files.readString(csv), Files.readString(plot)))
                .allSatisfy(form -> assertThat(form).contains("MPICH").doesNotContain("Open MPI"));
    }

    @Test
    @Tag("long")
    void measuresAcrossShapedLinks() throws IOException {
        Launch.assumeUserNamespaces();

        String json =
                bench("-n 3 --link 4gbit --sizes 64KiB --no-java --json -").out();

        assertThat(values(json, "placement")).singleElement().asString().contains("3 ranks", "4 Gbit/s");
        assertThat(values(json, "workload")).containsOnly("alltoall", "transpose");
        assertThat(values(json, "offloaded")).containsExactly("false", "false", "true", "false", "false", "true");
    }

    @Test
    @Tag("long")
    void measuresBothRoutesWhereHostsAndServersAreApart() throws IOException {
        Launch.assumeUserNamespaces();
        String options = "--link unshaped --dpu-link unshaped --no-java --no-app --sizes 1KiB,64KiB --samples 2";

        String json = Launch.command(("bench --json - " + options).split(" ", -1))
                .assertSucceeded()
                .out();

        assertThat(values(json, "contender"))
                .filteredOn(contender -> contender.startsWith("bluejay"))
                .containsExactly("bluejay", "bluejay_direct", "bluejay", "bluejay_staged");
        assertThat(values(json, "route")).containsExactly("", "", "staged", "direct", "", "", "direct", "staged");
    }

    @Test
    @Tag("long")
    void relatesOneLaneToSeveral() {
        Launch.assumeUserNamespaces();
        String options = "--host-link 2gbit --host-links 2 --compare-lanes --blocking --sizes 64KiB --samples 2";

        String csv = Launch.command(("bench --csv - " + options).split(" ", -1))
                .assertSucceeded()
                .out();

        assertThat(outcomes(csv))
                .containsSequence("alltoall,65536,bluejay,2,true", "alltoall,65536,bluejay_one_lane,2,true");
        assertThat(csv).contains("ofi+tcp", "2 host links a node (2 Gbit/s)", "2 lanes");
        assertThat(number(csv, "bluejay_one_lane", "pure_ratio"))
                .isCloseTo(
                        number(csv, "bluejay_one_lane", "pure_us") / number(csv, "bluejay", "pure_us"), within(0.002));
    }

    @Test
    @Tag("long")
    void saysWhenAutoLeavesCallsToTheHost() {
        String csv = bench("--mode auto --nodes 1 -n 2 --sizes 1KiB --no-java --no-app --csv -")
                .out();

        assertThat(outcomes(csv)).hasSize(3).contains("alltoall,1024,bluejay,2,false");
    }

    @Test
    @Tag("long")
    void measuresOnlyThePureTimeOfBlockingCalls() throws Exception {
        Path plot = folder.resolve("results.svg");

        String table = bench("--blocking --sizes 1KiB", "--plot=" + plot).out();

        assertThat(table)
                .contains("MPI_Alltoall", "pure time")
                .containsPattern("Bluejay +yes")
                .doesNotContain("speed-up", "progress thread", "Java", "Transpose");
        assertThat(parseXml(plot).getElementsByTagName("circle").getLength()).isOne();
    }

    /** A late rank sleeps for the delay, so no call can take less, on any machine. */
    @Test
    @Tag("long")
    void measuresACallWithALateRank() {
        String csv =
                bench("--late-rank --sizes 256KiB --no-java --no-app --csv -").out();
        String lateRows =
                csv.lines().filter(line -> !line.startsWith("alltoall")).collect(Collectors.joining("\n"));

        assertThat(outcomes(lateRows))
                .containsExactly(
                        "late_rank,262144,open_mpi,2,false",
                        "late_rank,262144,progress_thread,2,false",
                        "late_rank,262144,bluejay,2,true");
        assertThat(number(lateRows, "bluejay", "overall_us")).isGreaterThan(number(lateRows, "bluejay", "work_us"));
        assertThat(number(lateRows, "open_mpi", "speed_up")).isOne();
    }

    @ParameterizedTest
    @Tag("long")
    @CsvSource({
        "alltoall, MPI_Ialltoall, open_mpi",
        "broadcast, MPI_Ibcast, open_mpi open_mpi_chain",
        "allgather, MPI_Iallgather, open_mpi"
    })
    void measuresEachCollectiveAndItsPersistentForm(String collective, String call, String baselines) {
        String csv = bench("-n 3 --sizes 100001 --no-java --no-app --csv - --persistent --collective " + collective)
                .out();

        Stream<String> onHost =
                Stream.of((baselines + " progress_thread").split(" ", -1)).map(name -> name + ",2,false");
        assertThat(outcomes(csv))
                .containsExactlyElementsOf(
                        Stream.concat(onHost, Stream.of("bluejay,2,true", "bluejay_persistent,2,true"))
                                .map(outcome -> collective + ",100001," + outcome)
                                .toList());
        assertThat(csv).contains("," + call + ",");
        assertThat(csv.lines().filter(line -> line.contains(",bluejay"))).allMatch(line -> line.contains(",staged,"));
        assertThat(csv.lines().toList().getLast()).matches(".*,Open MPI(,[0-9.]+){6}");
    }

    @Test
    @Tag("long")
    void measuresMpichsBroadcastWithNoChain() {
        String csv = bench(
                        "--collective broadcast --persistent --sizes 64KiB --csv -", "--mpirun=" + Mpi.MPICH.mpirun())
                .out();

        assertThat(outcomes(csv))
                .containsExactly(
                        "broadcast,65536,open_mpi,2,false",
                        "broadcast,65536,progress_thread,2,false",
                        "broadcast,65536,bluejay,2,true",
                        "broadcast,65536,bluejay_persistent,2,true");
    }

    @Test
    @Tag("long")
    void measuresABroadcastOnBothRoutes() throws IOException {
        Launch.assumeUserNamespaces();
        String options = "--link unshaped --dpu-link unshaped --collective broadcast --persistent --sizes 64KiB";

        String json = Launch.command(("bench --json - --samples 2 " + options).split(" ", -1))
                .assertSucceeded()
                .out();

        assertThat(values(json, "contender"))
                .containsExactly(
                        "open_mpi",
                        "open_mpi_chain",
                        "progress_thread",
                        "bluejay",
                        "bluejay_persistent",
                        "bluejay_staged");
        assertThat(values(json, "route")).containsExactly("", "", "", "direct", "direct", "staged");
    }

    @ParameterizedTest
    @CsvSource({
        "--blocking --persistent, --blocking does not go with --persistent",
        "--blocking --collective allgather, whose blocking call is never offloaded",
        "--sweep --collective broadcast, --collective does not go with --sweep"
    })
    void refusesWhatItCannotMeasure(String options, String cause) {
        Result result = Launch.command(("bench " + options).split(" ", -1));

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(cause);
    }

    @Test
    void refusesAFileThatItCannotWriteBeforeMeasuring() {
        Result result = Launch.command("bench", "--json=" + folder.resolve("missing/results.json"));

        assertThat(result.status()).isNotZero();
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).startsWith("bluejay: cannot write ").hasLineCount(1);
    }

    private static Result bench(String options, String... fileOptions) {
        String[] words = ("bench --transport local --samples 2 " + options).split(" ", -1);
        Result result = Launch.command(
                Stream.concat(Stream.of(words), Stream.of(fileOptions)).toArray(String[]::new));
        assertThat(result.assertSucceeded().err()).doesNotContain(" WARN ", " ERROR ", "Measuring");
        return result;
    }

    /** The columns that do not depend on timing. */
    private static List<String> outcomes(String csv) {
        return csv.lines()
                .skip(1)
                .map(line -> String.join(",", List.of(line.split(",", -1)).subList(0, 5)))
                .toList();
    }

    private static double number(String csv, String contender, String heading) {
        List<List<String>> lines =
                csv.lines().map(line -> List.of(line.split(",", -1))).toList();
        List<String> row = lines.stream()
                .filter(line -> line.contains(contender))
                .findFirst()
                .orElseThrow();
        return Double.parseDouble(row.get(lines.getFirst().indexOf(heading)));
    }

    /** Parses the whole text, and returns the values of the fields with this name. */
    private static List<String> values(String json, String name) throws IOException {
        List<String> values = new ArrayList<>();
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isScalarValue() && name.equals(parser.currentName())) {
                    values.add(parser.getText());
                }
            }
        }
        return values;
    }

    private static Document parseXml(Path file) throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
    }
}
