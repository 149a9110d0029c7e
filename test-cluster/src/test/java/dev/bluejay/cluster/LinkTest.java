package dev.bluejay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cluster.harness.Commands;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import dev.bluejay.cluster.ranks.Endless;
import dev.bluejay.cluster.ranks.GoodCalls;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Nodes in network namespaces. */
class LinkTest {
    @BeforeAll
    static void needUserNamespaces() {
        Launch.assumeUserNamespaces();
    }

    @Test
    void dealsRanksOutToNodesBehindShapedLinks() {
        String script =
                "echo $OMPI_COMM_WORLD_RANK $(hostname) $(PATH=$PATH:/usr/sbin tc qdisc | grep -o 'rate [^ ]*')";
        Result result = Launch.of(3, 2)
                .options("--link", "500mbit")
                .program("sh", "-c", script)
                .run();

        assertThat(result.assertSucceeded().out().lines())
                .containsExactlyInAnyOrder("0 node0 rate 500Mbit", "1 node0 rate 500Mbit", "2 node1 rate 500Mbit");
    }

    /** In a user namespace of its own the launcher is an ordinary user with no capability, whoever runs the tests. */
    @Test
    @Tag("long")
    void givesAnOrdinaryUserTheRightBytesOverTcp() {
        Launch launch =
                Launch.of(5, 3).options("--link", "4gbit").through("unshare", "--map-user=1000", "--map-group=1000");

        Cases.assertPass(
                        launch,
                        GoodCalls.class,
                        "sizes",
                        "unevenCounts",
                        "subgroups",
                        "twoHundredOutstandingOnTwoGroups")
                .assertAllOffloaded();
    }

    /** Both ranks see their error and exit, but mpirun hears that of only one. */
    @Test
    @Tag("long")
    void endsARunWhoseLinkIsCut() throws IOException {
        Launch launch = Launch.of(2, 2)
                .options("--link", "4gbit", "--peer-timeout", "5")
                .java(Endless.class);
        try (Running run = launch.start()) {
            run.awaitOutput("rank 1 is");
            List<ProcessHandle> processes = run.handle().descendants().toList();
            Commands.cutLinkOf(run.server(1));

            run.finish("").assertFirstLoss("server 1: it did not answer");
            assertThat(processes).allMatch(process -> process.info().command().isEmpty());
        }
    }

    @Test
    void saysSoWhereUserNamespacesAreForbidden() {
        // The limit allows the one namespace that makes the launcher an ordinary user, and no other.
        Result result = Launch.of(2, 2)
                .options("--link", "4gbit", "--quiet")
                .through(
                        "unshare",
                        "--map-root-user",
                        "sh",
                        "-c",
                        "echo 1 >/proc/sys/user/max_user_namespaces && exec \"$@\"",
                        "sh")
                .through("unshare", "--map-user=1000", "--map-group=1000")
                .program("true")
                .run();

        assertThat(result.status()).isOne();
        assertThat(result.err()).contains("either root or user namespaces").hasLineCount(1);
    }
}
