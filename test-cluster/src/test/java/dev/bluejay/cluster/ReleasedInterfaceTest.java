package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The released clients work with today's servers, and programs that were compiled against them with today's clients.
 * The programs are that commit's own tests, which check every byte, so no later change can weaken them.
 */
class ReleasedInterfaceTest {
    private static final String COMMIT = "ebd7ea9";
    private static final Path TODAYS_LIBRARY = Checkout.INSTALLATION.resolve("lib/libbluejay.so");
    private static final List<String> JAVA_CASES =
            List.of("sizes", "everyDatatype", "allocatedBuffersAndTheirSlices", "unevenCounts", "subgroups");

    /** Before each test, since the report would leave out a whole class that is skipped, and its reason. */
    @BeforeEach
    void needHistory() {
        String script = "git cat-file -e " + COMMIT + "^{commit}";
        assumeTrue(
                run("sh", "-c", script).status() == 0,
                "git does not have the released commit " + COMMIT + " here; in a shallow clone, git fetch --unshallow");
    }

    @Test
    void exportsEveryReleasedSymbol() {
        assertThat(exportsOf(TODAYS_LIBRARY))
                .contains("MPI_Ialltoall", "bluejay_alloc")
                .containsAll(exportsOf(releasedLibrary()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "ofi"})
    void servesTheReleasedCLibrary(String transport) {
        assertCProgramPasses(transport, releasedLibrary());
    }

    @Tag("long")
    @Test
    void keepsTheReleasedCLibraryOnTheStagedRouteWhereHostsAndServersAreApart() {
        Launch.assumeUserNamespaces();
        Launch launch = launch("ofi").options("--link", "unshaped", "--dpu-link", "unshaped", "--verbose");

        assertThat(runCProgram(launch, releasedLibrary()).err()).doesNotContain("has opened a data lane", "routes:");
    }

    @Test
    void runsACProgramCompiledAgainstTheReleasedHeader() {
        assertCProgramPasses("local", TODAYS_LIBRARY);
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"local", "ofi"})
    void servesTheReleasedJavaClient(String transport) {
        assertJavaProgramPasses(
                transport, "ranks:host-client/target/classes:native-rdmacm/target/classes:protocol/target/classes");
    }

    @Tag("long")
    @Test
    void runsAJavaProgramCompiledAgainstTheReleasedClient() {
        assertJavaProgramPasses("local", "ranks");
    }

    @Tag("long")
    @Test
    void keepsEveryReleasedJavaMember() {
        assertThat(membersOf(Checkout.INSTALLATION.resolve("lib/bluejay-client.jar")))
                .anyMatch(member -> member.contains("iAllToAll("))
                .containsAll(membersOf(released("java").resolve("host-client/target/classes")));
    }

    private static void assertCProgramPasses(String transport, Path library) {
        runCProgram(launch(transport), library);
    }

    private static Result runCProgram(Launch launch, Path library) {
        Result result = launch.options("--mode", "always")
                .program(
                        "env",
                        "LD_PRELOAD=" + library,
                        released("c").resolve("cases").toString())
                .program("blocks", "requests", "memory")
                .run()
                .assertAllOffloaded();

        assertThat(result.out()).contains("checked " + result.offloaded() + " offloaded calls");
        return result;
    }

    /** The launcher adds today's jars after this class path, so they give only what it lacks. */
    private static void assertJavaProgramPasses(String transport, String classPath) {
        Path folder = released("java");
        assertThat(classPath.split(":", -1))
                .allSatisfy(entry -> assertThat(folder.resolve(entry)).isNotEmptyDirectory());
        Result result = launch(transport)
                .in(folder)
                .program("java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classPath)
                .program("dev.bluejay.cluster.ranks.GoodCalls")
                .program(JAVA_CASES.toArray(String[]::new))
                .run()
                .assertAllOffloaded();

        assertThat(result.out())
                .contains(JAVA_CASES.stream().map(name -> "passed " + name).toList());
    }

    private static Launch launch(String transport) {
        return Launch.of(3, 2).options("--transport", transport, "--lanes", "2", "--no-preload");
    }

    private static List<String> exportsOf(Path library) {
        return linesOf("nm", "--dynamic", "--defined-only", "--just-symbols", library.toString());
    }

    private static List<String> membersOf(Path classPath) {
        String javap = Path.of(System.getProperty("java.home"), "bin/javap").toString();
        return Stream.of("Bluejay", "BluejayException", "OffloadRequest", "RegisteredBuffer")
                .flatMap(type ->
                        linesOf(javap, "-public", "-cp", classPath.toString(), "dev.bluejay.client." + type).stream()
                                .filter(line -> line.endsWith(";"))
                                .map(member -> type + member))
                .toList();
    }

    private static Path releasedLibrary() {
        return released("c").resolve("host-client/target/native/lib/libbluejay.so");
    }

    private static Path released(String client) {
        String script =
                Checkout.ROOT.resolve("test-cluster/src/test/sh/build-released").toString();
        return Path.of(linesOf(script, COMMIT, client).getFirst());
    }

    private static List<String> linesOf(String... command) {
        return run(command).assertSucceeded().out().lines().toList();
    }

    private static Result run(String... command) {
        return Running.run(new ProcessBuilder(command).directory(Checkout.ROOT.toFile()), Duration.ofMinutes(10));
    }
}
