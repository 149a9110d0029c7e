package dev.bluejay.transport;

import static dev.bluejay.transport.Access.LOCAL;
import static dev.bluejay.transport.Access.REMOTE_READ;
import static dev.bluejay.transport.Direction.READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rdmacm provider on several devices, and on links that fail. A test that harms a device makes its own. */
@EnabledIf(value = "dev.bluejay.transport.TransportFixture#isInGuest", disabledReason = "it reconfigures the network")
class GuestDevices extends TransportFixture {
    /** Both addresses are this machine's, so only these rules make packets cross the cable between them. */
    private static final String CABLE = """
            echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
            ip -batch - <<END
            link add near type veth peer name far
            address add 203.0.113.129/25 dev near
            address add 203.0.113.130/25 dev far
            link set near up
            link set far up
            route add 203.0.113.130 dev near src 203.0.113.129 table 10
            route add 203.0.113.129 dev far src 203.0.113.130 table 10
            rule add preference 10 iif lo lookup 10
            rule add preference 20 lookup local
            rule delete preference 0
            END
            rdma link add rxe_near type rxe netdev near
            rdma link add rxe_far type rxe netdev far
            """;

    @Override
    String provider() {
        return "rdmacm";
    }

    @Test
    void givesEachDeviceARailAndUsesTheOneThatHasTheAddress() {
        Transport host = open();
        Link second = connect(host, listen(server, "198.51.100.1"));
        Link first = connect(host, listen(server, "[2001:db8::1]"));
        Link secondAgain = connect(host, listen(server, "[2001:db8:1::1]"));
        List<Link> links = List.of(first, second, secondAgain);

        assertThat(links).extracting(link -> link.server().lane().rail()).containsExactly(0, 1, 1);
        assertThat(links).extracting(link -> link.host().lane().rail()).containsExactly(1, 0, 0);
        links.forEach(this::assertWorks);
        long[] before = {messages("rxe0"), messages("rxe1")};
        assertWorks(secondAgain);
        assertThat(messages("rxe0")).isEqualTo(before[0]);
        assertThat(messages("rxe1")).isGreaterThan(before[1]);
    }

    @Test
    void keepsNoRailForAFirstConnectionThatFailed() {
        Transport host = open();
        assertThatThrownBy(() -> host.connect("198.51.100.1:1", Duration.ofMillis(200), new Recorder()))
                .isInstanceOf(TransportException.class);

        Buffer buffer = buffer(connect(host, address).host(), REMOTE_READ, new byte[1]);
        assertThat(buffer.region().keysOf(buffer.memory())).hasSize(1);
    }

    @Test
    void looksAgainAfterAnAddressHasMovedToAnotherDevice() {
        Transport host = open();
        shell("ip address add 203.0.113.65/28 dev roce0");
        Link before = connect(host, listen(server, "203.0.113.65"));
        before.host().lane().close();
        pollUntil(before.server().events()::isLost, server);

        shell("ip address delete 203.0.113.65/28 dev roce0; ip address add 203.0.113.65/28 dev roce1");
        Link after = connect(host, listen(server, "203.0.113.65"));
        assertThat(List.of(after.host().lane().rail(), after.server().lane().rail()))
                .containsOnly(1);
        assertWorks(after);
    }

    @Test
    void losesOnlyTheLanesOfAPortThatGoesDownAndThenRefusesItAtOnce() {
        shell("""
                ip link add doomed up type dummy
                ip address add 203.0.113.1/28 dev doomed
                rdma link add rxe_doomed type rxe netdev doomed
                """);
        Transport host = open();
        Link spared = connect(host, address);
        Address doomed = listen(server, "203.0.113.1");
        Link quiet = connect(host, doomed);

        shell("ip link set doomed carrier off");
        assertBothEndsLose(quiet, "port 1 of rxe_doomed went down");
        assertRefusedAtOnce(doomed.endpoint(), "203.0.113.2:7471");
        shell("ip link set doomed down");
        assertRefusedAtOnce(doomed.endpoint(), "203.0.113.2:7471");
        assertWorks(spared);
    }

    /** Soft-RoCE's two ends share an interface, so its MTU is lowered between the request and the answer. */
    @Test
    void refusesAHostWhoseMtuIsAboveThatOfThePort() {
        shell("""
                ip link add narrow up mtu 9000 type dummy
                ip address add 203.0.113.17/28 dev narrow
                rdma link add rxe_narrow type rxe netdev narrow
                """);
        CompletableFuture<End> host = startConnecting(open(), listen(server, "203.0.113.17"));
        pollUntil(() -> Programs.run("rdma", "resource", "show", "cm_id", "link", "rxe_narrow/1")
                .contains("state CONNECT"));
        shell("ip link set narrow mtu 1500");

        assertThatThrownBy(() -> finishConnecting(host))
                .hasMessageContaining("MTU is 4096, but that of rxe_narrow is 1024");
    }

    @Test
    void losesQuietAndBusyLanesOnALinkThatIsCutWithNoEvent() {
        shell(CABLE);
        Link spared = connect();
        Link patient = connect(open(), listen(server, "203.0.113.130"));
        Duration brief = Duration.ofSeconds(2);
        server = open(brief);
        Address far = listen(server, "203.0.113.130");
        Link quiet = connect(open(brief), far);
        Link busy = connect(open(brief), far);
        assertWorks(quiet);
        Buffer source = buffer(busy.host(), REMOTE_READ, new byte[8]);
        Buffer staging = buffer(busy.server(), LOCAL, new byte[8]);

        shell("ip rule add preference 1 iif far blackhole; ip rule add preference 2 iif near blackhole");
        assertThat(busy.server().lane().post(whole(READ, staging, source), 0)).isOne();
        pollUntil(
                quiet.host().events()::isLost,
                server,
                quiet.host().transport(),
                patient.host().transport(),
                patient.server().transport());
        assertBothEndsLose(quiet, "time-out of 2 s ran out while probing");
        assertBothEndsLose(busy, "the peer does not answer");
        assertBothEndsLose(patient, "the peer does not answer");
        assertWorks(spared);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a_classic_client_answers_probes_and_may_hold_up_an_immediate",
                "a_lane_names_the_device_and_the_gid_of_its_address"
            })
    void holdsBetweenProcesses(String name) {
        Programs.assertPasses("rdmacm_processes", provider(), name);
    }

    private static void assertBothEndsLose(Link link, String cause) {
        pollUntil(() -> link.host().events().isLost() && link.server().events().isLost(), link);
        for (End end : List.of(link.host(), link.server())) {
            assertThat(end.events().losses).singleElement().asString().contains(cause);
        }
    }

    private void assertRefusedAtOnce(String own, String neighbour) {
        String cause = "the port of doomed is down";
        assertThatThrownBy(() -> listen(open(), own)).hasMessageContaining(cause);
        for (String endpoint : List.of(own, neighbour)) {
            assertThatThrownBy(() -> open().connect(endpoint, DEADLINE, new Recorder()))
                    .hasMessageStartingWith("cannot connect")
                    .hasMessageContaining(cause);
        }
    }

    /** How many sends the device has received. Probes are not among them. */
    private static long messages(String device) {
        String statistics = Programs.run("rdma", "statistic", "show", "link", device + "/1");
        return Long.parseLong(statistics.replaceAll("(?s).* rdma_recvs (\\d+).*", "$1"));
    }

    private static void shell(String script) {
        Programs.run("sh", "-ec", script);
    }
}
