package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Mpirun;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Endless;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Servers and programs that people start with their own mpirun. */
class ServeTest {
    private static final Duration DEADLINE = Duration.ofMinutes(2);

    /** Two interfaces that are up and one that is down. sysfs is mounted outside, and knows none of them. */
    private static final String NETWORK = """
            PATH=$PATH:/usr/sbin:/sbin; set -e
            ip link add name left type veth peer name right
            ip link add name dark type veth peer name darker
            ip address add 192.0.2.1/24 dev left
            ip address add 2001:db8::2/64 dev right nodad
            ip address add 198.51.100.3/24 dev dark
            ip link add name unplugged up type veth peer name loose
            ip address add 203.0.113.1/24 dev unplugged
            for each in lo left right; do ip link set dev $each up; done
            exec "$@"
            """;

    private final String name = "bluejay-test-" + UUID.randomUUID();
    private final String addresses = "local://" + name + ":7000,local://" + name + ":7001";

    @Test
    void servesAProgramThatStartedFirstAndExitsWhenItHasFinished() {
        try (Running program = new Running(program(GoodCalls.class, "60", "sizes"), DEADLINE);
                Running servers = new Running(servers(2), DEADLINE)) {
            assertThat(program.finish("").assertSucceeded().out()).contains("passed sizes");

            Result served = servers.finish("").assertSucceeded();
            assertThat(served.out()).contains("server 1 listens at local://" + name + ":7001");
            assertThat(served.err())
                    .contains("transport local", "server 0 has completed 22 jobs")
                    .doesNotContain("WARN");
        }
    }

    @Test
    void tellsEveryRankWhichServerIsNotThere() {
        try (Running servers = new Running(servers(1), DEADLINE)) {
            servers.awaitOutput("listens");

            String out = Running.run(program(Endless.class, "2"), DEADLINE).out();
            assertThat(out.lines())
                    .hasSize(3)
                    .allMatch(line -> line.contains("saw: rank 2: ") && line.contains(name + ":7001"));
        }
    }

    @Test
    void tellsAHostOnOfiAtOnceThatItsPortIsDown() {
        ProcessBuilder program = program(Endless.class, "3600");
        program.environment().put("BLUEJAY_SERVERS", "ofi+tcp://203.0.113.2:7000");

        assertThat(inOwnNetwork(program).out()).contains("the port of unplugged is down");
    }

    @Test
    void refusesTheJavaClientBesideThePreloadedLibrary() {
        Result result = Launch.of(1, 1)
                .program("java", "-cp", Checkout.TEST_CLASSES.toString(), Endless.class.getName())
                .run();

        assertThat(result.out()).contains("use bluejay run --no-preload");
    }

    @Test
    void choosesOfiAndAnAddressForEachLaneWhenGivenAPort() {
        ProcessBuilder server = Mpirun.of(
                1, Checkout.script("bluejay"), "serve", "--verbose", "--lifeline", "--port=7000", "--lanes=3");
        server.command().add("--staging=1MiB");

        Result served = inOwnNetwork(server).assertSucceeded();

        assertThat(served.out()).contains("server 0 listens at ofi+tcp://192.0.2.1:7000");
        assertThat(served.err())
                .contains("at 192.0.2.1 on left and 2001:db8::2 on right", "ofi+tcp://[2001:db8::2]:7000]");
    }

    @Test
    void saysAtOnceThatAnInterfaceIsDown() {
        Result result = inOwnNetwork(bluejay("serve --interface left,dark --transport ofi"));

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).isEqualTo("bluejay: dark is down\n");
    }

    @Test
    void listsTheInterfacesOfItsOwnNamespace() {
        assertThat(inOwnNetwork(bluejay("devices")).assertSucceeded().out())
                .contains("  dark  down, MTU 1500\n", "  darker  state unknown, no address\n")
                .containsPattern("libfabric providers\n  .*tcp")
                .contains("at         192.0.2.1 on left\n");
    }

    @Test
    void keepsTheServersOfAnEmulatedRunOnLoopback() {
        Result result = inOwnNetwork(
                bluejay("run -n 1 --transport ofi --staging 1MiB --no-preload -- printenv BLUEJAY_SERVERS"));

        assertThat(result.assertSucceeded().out()).startsWith("ofi+tcp://127.0.0.1:");
    }

    private static ProcessBuilder bluejay(String arguments) {
        ProcessBuilder command = new ProcessBuilder(arguments.split(" ", -1));
        command.command().addFirst(Checkout.script("bluejay"));
        return command;
    }

    private static Result inOwnNetwork(ProcessBuilder command) {
        command.command().addAll(0, List.of("unshare", "--map-root-user", "--net", "sh", "-c", NETWORK, "sh"));
        return Running.run(command, DEADLINE);
    }

    private ProcessBuilder servers(int count) {
        return Mpirun.of(
                count,
                Checkout.script("bluejay"),
                "serve",
                "--verbose",
                "--transport",
                "local",
                "--address",
                name,
                "--port",
                "7000");
    }

    private ProcessBuilder program(Class<?> main, String connectTimeoutS, String... arguments) {
        Path lib = Checkout.INSTALLATION.resolve("lib");
        String classPath = lib + "/*:" + lib.resolve("mpi/mpi.jar") + ":" + Checkout.TEST_CLASSES;
        // mpirun tells a program named java where libmpi_java is.
        ProcessBuilder program = Mpirun.of(
                3,
                Checkout.JAVA,
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                main.getName());
        program.command().addAll(List.of(arguments));
        program.environment()
                .putAll(Map.of(
                        "BLUEJAY_SERVERS",
                        addresses,
                        "BLUEJAY_CONNECT_TIMEOUT",
                        connectTimeoutS,
                        "OMPI_MCA_orte_enable_recovery",
                        "1"));
        return program;
    }
}
