package dev.bluejay.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Shell;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkAdviceTest {
    @ParameterizedTest
    @CsvSource({
        "'', '', false, OMPI_MCA_btl_tcp_if_include",
        "'', '', true, UCX_NET_DEVICES",
        "'', ucx, false, UCX_NET_DEVICES",
        "'', ^ucx, true, OMPI_MCA_btl_tcp_if_include",
        "--mca pml ob1, ucx, true, OMPI_MCA_btl_tcp_if_include",
        "-x OMPI_MCA_pml=ucx, '', false, UCX_NET_DEVICES"
    })
    void namesTheSettingOfOpenMpisLayer(String arguments, String layer, boolean rdma, String setting) {
        assertThat(NetworkAdvice.forDpus(software(Dialect.OPEN_MPI, arguments), Map.of("OMPI_MCA_pml", layer), rdma))
                .isEqualTo("--dpu-env " + setting + "=NAME");
    }

    @Test
    void namesNoneOfOpenMpisForMpich() {
        assertThat(NetworkAdvice.forHosts(software(Dialect.HYDRA, ""), Map.of(), false))
                .contains("UCX_NET_DEVICES", "FI_TCP_IFACE")
                .doesNotContain("btl");
    }

    private static Software software(Dialect dialect, String arguments) {
        return new Software(
                new Installation(Path.of("/"), Path.of("java")),
                new Launcher("mpirun", dialect),
                Shell.split(arguments));
    }
}
