package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.InGuest;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.BadHosts;
import dev.bluejay.cluster.ranks.Endurance;
import dev.bluejay.cluster.ranks.Faults;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What needs another kernel: real verbs, through Soft-RoCE, and Yama. */
@InGuest
@Tag("long")
class GuestTest {
    private static final String UNDER_YAMA = "trap \"echo $(cat $0) >$0\" EXIT; echo 1 >$0 && \"$@\"";

    /** The only one that needs a boot of its own. */
    @Test
    void passesOnACommandsOutputAndStatus() {
        Result result = Running.run(
                new ProcessBuilder(
                        Checkout.script("soft-roce"), "sh", "-c", "ls pom.xml; echo \"$0\" >&2; exit 7", "a  'b'"),
                Duration.ofMinutes(5));

        assertThat(result.status()).isEqualTo(7);
        assertThat(result.out()).isEqualTo("pom.xml\n");
        assertThat(result.err()).endsWith("a  'b'\n");
    }

    @Test
    void pinsNothingAfterItsStart() {
        Cases.assertPass(guest(1, 1), Endurance.class, "pinnedMemoryStaysTheSame")
                .assertAllOffloaded();
    }

    @Test
    void outlivesHostsThatBreakTheProtocolOverVerbs() {
        assertThat(Cases.assertPassDespiteLosses(guest(1, 2), BadHosts.class, Cases.of(BadHosts.class))
                        .err())
                .contains("transport rdmacm");
    }

    /** Without single-copy transfers Open MPI does not lift Yama's restriction itself, so Bluejay must. */
    @Test
    void servesAnOrdinaryUserOnLocalUnderYama() {
        Launch launch = guest(2, 2)
                .options("--transport", "local")
                .env("OMPI_MCA_btl_vader_single_copy_mechanism", "none")
                .env("HOME", "/tmp")
                .through("sh", "-c", UNDER_YAMA, "/proc/sys/kernel/yama/ptrace_scope")
                .through("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups");

        Cases.assertPass(launch, GoodCalls.class, "sizes").assertAllOffloaded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"staged", "direct"})
    void failsThePeersOfAKilledRankOverVerbs(String route) {
        FaultTest.assertRankKilled(withFault("killRank", route));
    }

    @ParameterizedTest
    @ValueSource(strings = {"staged", "direct"})
    void failsEveryRankWhenAServerIsKilledOverVerbs(String route) {
        FaultTest.assertServerKilled(withFault("killServer", route));
    }

    @Test
    void givesTheRightBytesOnLibfabricsVerbs() {
        Launch launch = guest(2, 2).options("--transport", "ofi", "--ofi-provider", "verbs", "--lanes", "2");

        OfiTest.assertOffloaded(launch, "verbs", "unevenCounts", "dataArrivesWithNoCall");
    }

    private static Result withFault(String fault, String route) {
        Result result = FaultTest.survivors()
                .inGuest()
                .options("--route", route)
                .java(Faults.class, fault)
                .run();
        assertThat(result.err()).contains("transport rdmacm");
        assertThat(result.routes()).containsPattern("[1-9]\\d* " + route);
        return result;
    }

    private static Launch guest(int ranks, int nodes) {
        return Launch.of(ranks, nodes).inGuest().options("--staging", "16MiB");
    }
}
