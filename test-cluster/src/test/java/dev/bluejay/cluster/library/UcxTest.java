package dev.bluejay.cluster.library;

import static dev.bluejay.cluster.library.Build.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Result;
import dev.bluejay.cluster.harness.Running;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Open MPI as BlueField sites set it up: on UCX, which keeps its own memory hooks, and with other collectives. */
@Tag("long")
class UcxTest {
    private static final int RANKS = 4;
    private static final int SERVERS = 2;

    @ParameterizedTest
    @ValueSource(strings = {"staged", "direct"})
    void hostsAndServersRunOnUcxWhichKeepsItsHooks(String route) {
        Result components = Running.run(new ProcessBuilder("ompi_info"), Duration.ofMinutes(1));
        assumeTrue(components.out().contains("pml: ucx"), "this Open MPI has no UCX layer");
        Launch launch = SYSTEM.launch(RANKS, SERVERS, "always")
                .options("--route", route)
                .env("OMPI_MCA_pml", "ucx")
                .env("OMPI_MCA_pml_ucx_tls", "any")
                .env("OMPI_MCA_pml_ucx_devices", "any")
                .env("OMPI_MCA_opal_common_ucx_opal_mem_hooks", "0")
                .env("OMPI_MCA_pml_base_verbose", "10")
                .env("UCX_TLS", "self,sm");

        Cases cases = Cases.run(SYSTEM, launch, "ucx", "blocks", "requests", "pages");

        cases.assertAllPassed();
        Result result = cases.result().assertAllOffloaded();
        assertThat(result.routes()).contains(route.equals("staged") ? " 0 direct" : " direct");
        assertThat(result.err().lines().filter(line -> line.contains("component ucx selected")))
                .as("%s", result)
                .hasSize(RANKS + SERVERS);
    }

    @Test
    void serversLoadNoCollectivesThatCouldDisplaceLibnbc() {
        Result result = SYSTEM.launch(2, SERVERS, "always")
                .env("OMPI_MCA_coll_base_verbose", "10")
                .program("env", "-u", "OMPI_MCA_coll_base_verbose", SYSTEM.program("transpose-c"))
                .run()
                .assertAllOffloaded();

        assertThat(result.err().lines().filter(line -> line.contains("found loaded component")))
                .as("%s", result)
                .anyMatch(line -> line.endsWith(" libnbc"))
                .allMatch(line -> line.matches(".* (basic|libnbc|self)"));
    }
}
