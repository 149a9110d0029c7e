package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Guest;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.BadHosts;
import dev.bluejay.cluster.ranks.Endurance;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What needs another kernel: real verbs, through Soft-RoCE, and Yama. */
@Tag("guest")
class GuestTest {
    private static final Guest GUEST = new Guest();
    private static final Supplier<Result> ENDURANCE = GUEST.add(
            "bluejay run -n 1 --nodes 1 --staging 16MiB", Guest.java(Endurance.class, "pinnedMemoryStaysTheSame"));
    private static final Supplier<Result> BAD_HOSTS = GUEST.add(
            "bluejay run -n 1 --nodes 2 --staging 16MiB", Guest.java(BadHosts.class, Cases.of(BadHosts.class)));
    /** Without single-copy transfers Open MPI does not lift Yama's restriction itself, so Bluejay must. */
    private static final Supplier<Result> UNDER_YAMA = GUEST.add(
            "echo 1 >/proc/sys/kernel/yama/ptrace_scope; OMPI_MCA_btl_vader_single_copy_mechanism=none",
            Guest.AS_NOBODY,
            "bluejay run -n 2 --nodes 2 --staging 16MiB --transport local",
            Guest.java(GoodCalls.class, "sizes"));

    @BeforeAll
    static void boot() {
        GUEST.boot();
    }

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
        assertPassed(ENDURANCE.get().assertAllOffloaded(), "pinnedMemoryStaysTheSame");
    }

    @Test
    void outlivesHostsThatBreakTheProtocolOverVerbs() {
        Result result = BAD_HOSTS.get().assertFirstLoss("rank ");

        assertPassed(result, Cases.of(BadHosts.class));
        assertThat(result.err()).contains("transport rdmacm");
    }

    @Test
    void servesAnOrdinaryUserOnLocalUnderYama() {
        assertPassed(UNDER_YAMA.get().assertAllOffloaded(), "sizes");
    }

    static void assertPassed(Result result, String... names) {
        assertThat(names).allSatisfy(name -> assertThat(result.out().lines()).contains("passed " + name));
    }
}
