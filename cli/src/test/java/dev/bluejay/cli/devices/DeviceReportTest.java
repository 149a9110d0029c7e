package dev.bluejay.cli.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.bluejay.transport.TransportException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceReportTest {
    private static final Libfabric LIBFABRIC = new Libfabric(List.of("verbs", "tcp"), null);

    private final MadeUpMachine machine;

    DeviceReportTest(@TempDir Path root) {
        machine = new MadeUpMachine(root);
    }

    @Test
    void showsABlueFieldInEightyColumns() {
        String text =
                DeviceReportText.render(new DeviceReport(machine.blueField().read(), LIBFABRIC));

        assertThat(text.lines()).allMatch(line -> line.length() <= 80);
        assertThat(text).contains("unusable   mlx5_0:1 has no usable address", "  verbs, tcp\n", """
                  mlx5_2:1  active, Ethernet, 100 Gbit/s
                    PCI        0000:00:01.0 > 0000:03:00.0, NUMA node 0
                    interface  enp3s0f0s0, MTU 9000, fe80::ff:fe00:1, 192.0.2.1
                    would use  192.0.2.1 on enp3s0f0s0
                    GID 3      0000:0000:0000:0000:0000:ffff:c000:0201, RoCE v2
                    because    the connection manager takes the address's GID in the port's
                """, """
                bluejay serve would choose
                  rdmacm
                    because    an RDMA port is active
                    at         192.0.2.1 on enp3s0f0s0 of mlx5_2:1, GID 3 (RoCE v2)
                """);
    }

    @Test
    void saysThatOnlyOfiMissesLibfabric() {
        Libfabric missing = Libfabric.read(() -> {
            throw new TransportException("install libfabric1");
        });

        assertThat(DeviceReportText.render(new DeviceReport(machine.read(), missing)))
                .contains("libfabric providers\n  install libfabric1\n", "  local, for hosts on this machine\n")
                .endsWith("    but        install libfabric1\n");
    }

    @Test
    void listsTheProvidersForAnUnknownOne() {
        assertThatThrownBy(() -> LIBFABRIC.require("pigeon")).hasMessageContainingAll("'pigeon'", "verbs, tcp");
    }

    @Test
    void givesTheSameAsJson() throws IOException {
        Map<String, String> values = leaves(
                DeviceReportJson.render(new DeviceReport(machine.blueField().read(), LIBFABRIC)));

        assertThat(values)
                .containsEntry("/rdma_ports/0/would_use", "null")
                .containsEntry("/rdma_ports/2/speed_mbps", "100000")
                .containsEntry("/rdma_ports/2/pci_path/1", "0000:03:00.0")
                .containsEntry("/rdma_ports/2/interfaces/0/mtu", "9000")
                .containsEntry("/rdma_ports/2/gids/0/type", "RoCE v1")
                .containsEntry("/rdma_ports/2/would_use/rdma/gid/index", "3")
                .containsEntry("/libfabric/providers/1", "tcp")
                .containsEntry("/interfaces/2/addresses/1", "::1")
                .containsEntry("/interfaces/2/numa_node", "null")
                .containsEntry("/serve_across_machines/listeners/0/address", "192.0.2.1");
    }

    /** The values by their JSON pointers. */
    private static Map<String, String> leaves(String json) throws IOException {
        Map<String, String> values = new HashMap<>();
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            while (parser.nextToken() != null) {
                if (parser.currentToken().isScalarValue()) {
                    values.put(parser.getParsingContext().pathAsPointer().toString(), parser.getText());
                }
            }
        }
        return values;
    }
}
