package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.BadHosts;
import dev.bluejay.cluster.ranks.Endurance;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What needs another kernel: real verbs, through Soft-RoCE, and Yama. */
@Tag("guest")
@Tag("long")
class GuestTest {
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
                .through("sh", "-c", "echo 1 >/proc/sys/kernel/yama/ptrace_scope && exec \"$@\"", "sh")
                .through("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups");

        Cases.assertPass(launch, GoodCalls.class, "sizes").assertAllOffloaded();
    }

    private static Launch guest(int ranks, int nodes) {
        return Launch.of(ranks, nodes).inGuest().options("--staging", "16MiB");
    }
}
