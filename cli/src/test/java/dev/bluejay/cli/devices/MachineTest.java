package dev.bluejay.cli.devices;

import static dev.bluejay.cli.devices.MadeUpMachine.V1;
import static dev.bluejay.cli.devices.MadeUpMachine.V2;
import static dev.bluejay.cli.devices.MadeUpMachine.gidOf;
import static dev.bluejay.cli.devices.MadeUpMachine.portFolder;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MachineTest {
    private final MadeUpMachine machine;

    MachineTest(@TempDir Path root) {
        machine = new MadeUpMachine(root);
    }

    @Test
    void findsThatOnlyTheScalableFunctionsOfABlueFieldAreUsable() {
        List<RdmaPort> ports = machine.blueField().read().ports();

        assertThat(ports).extracting(RdmaPort::name).containsExactly("mlx5_0:1", "mlx5_1:1", "mlx5_2:1", "mlx5_3:1");
        assertThat(ports.getFirst().problem()).contains("mlx5_0:1 has no usable address: p0 has no IP address");
        assertThat(ports.getLast().best().map(ListenAddress::describe))
                .contains("192.0.2.2 on enp3s0f1s0 of mlx5_3:1, GID 3 (RoCE v2)");
        assertThat(ports.getLast().pci()).isEqualTo(new PciLocation(List.of("0000:00:01.0", "0000:03:00.1"), 0));
    }

    @Test
    void followsTheDefaultModeInConfigfs() {
        machine.roce("mlx5_0", 1, 100, "eth0", "192.0.2.1")
                .write("sys/kernel/config/rdma_cm/mlx5_0/ports/1/default_roce_mode", V1);

        assertThat(best()).endsWith("GID 2 (RoCE v1)");
    }

    @Test
    void takesVersionOneOnlyOnAPortThatHasNoOther() {
        machine.nic("eth0", true, 10_000, "192.0.2.1").port("mlx4_0", 1, "4: ACTIVE", 10);
        machine.gid("mlx4_0", 1, 0, gidOf("192.0.2.1"), V1, "eth0");
        assertThat(best()).endsWith("GID 0 (RoCE v1)");

        machine.gid("mlx4_0", 1, 1, MadeUpMachine.LINK_LOCAL_GID, V2, "eth0");
        assertThat(port().problem()).contains("mlx4_0:1 has no RoCE v2 GID for any of its addresses");
    }

    @Test
    void findsTheGidAndTheNicOfAVlan() {
        machine.roce("mlx5_0", 1, 100, "eth0", "2001:db8::1").nic("eth0.7", true, 100_000, "192.0.2.7");
        machine.gid("mlx5_0", 1, 10, gidOf("192.0.2.7"), V2, "eth0.7");
        machine.link("sys/class/net/eth0/device", MadeUpMachine.PCI + "0000:03:00.0")
                .link("sys/class/net/eth0.7/lower_eth0", "sys/class/net/eth0");

        assertThat(best()).isEqualTo("192.0.2.7 on eth0.7 of mlx5_0:1, GID 10 (RoCE v2)");
        assertThat(port().interfaces())
                .hasSize(2)
                .extracting(NetInterface::pci)
                .containsOnly(new PciLocation(List.of("0000:00:01.0", "0000:03:00.0"), null));
    }

    @Test
    void findsAnInfiniBandPortThroughIpoib() {
        machine.port("mlx5_0", 1, "4: ACTIVE", 200).write(portFolder("mlx5_0", 1) + "link_layer", "InfiniBand");
        machine.gid("mlx5_0", 1, 0, "fe80:0000:0000:0000:0002:c903:00a1:b2c3", V1, "");
        machine.gid("mlx5_0", 1, 1, "fe80:0000:0000:0000:0000:0000:0000:0000", V1, "");
        assertThat(port().problem()).contains("mlx5_0:1 has no network device here; set up IPoIB");

        machine.nic("ib0", true, 200_000, "192.0.2.1")
                .write("sys/class/net/ib0/address", "00:00:10:49:fe:80:00:00:00:00:00:00:00:02:c9:03:00:a1:b2:c3");
        assertThat(best()).isEqualTo("192.0.2.1 on ib0 of mlx5_0:1, GID 0 (InfiniBand)");
        assertThat(port().gids()).hasSize(1);
    }

    @Test
    void findsAnIwarpPortByItsMacAddress() {
        machine.port("irdma0", 1, "4: ACTIVE", 25).write("sys/class/infiniband/irdma0/node_type", "4: RNIC");
        machine.gid("irdma0", 1, 0, "0200:0000:0001:0000:0000:0000:0000:0000", V1, "");
        machine.nic("eth0", true, 25_000, "192.0.2.1").write("sys/class/net/eth0/address", "02:00:00:00:00:01");

        assertThat(best()).isEqualTo("192.0.2.1 on eth0 of irdma0:1, GID 0 (iWARP)");
    }

    @Test
    void needsTheDeviceFileOfTheConnectionManager() {
        machine.roce("mlx5_0", 1, 100, "eth0", "192.0.2.1").remove("dev/infiniband/rdma_cm");

        assertThat(port().problem().orElseThrow()).contains("rdma_ucm");
    }

    @Test
    void doesWithoutWhatCannotBeRead() {
        String folder = portFolder("mlx5_0", 1);
        machine.roce("mlx5_0", 1, 100, "eth0", "192.0.2.1").write(folder + "gids/1", "garbage");
        machine.unreadable(folder + "rate").unreadable(folder + "gids/0").unreadable(folder + "gid_attrs/types/2");
        machine.unreadable("sys/class/net/eth0/speed").write("sys/class/infiniband/half-gone/node_type", "1: CA");

        assertThat(best()).endsWith("GID 3 (RoCE v2)");
        assertThat(port().speedMbps()).isNull();
        assertThat(port().gids()).hasSize(1);
    }

    @Test
    void ignoresASysfsOfAnotherNamespace() {
        machine.nic("eth0", true, 1000, "192.0.2.1").write("sys/class/net/outside/mtu", "1500");

        List<NetInterface> interfaces = machine.read().interfaces();

        assertThat(interfaces).extracting(NetInterface::name).containsExactly("eth0", "lo");
        assertThat(interfaces).allMatch(nic -> nic.problem().isEmpty() && nic.speedMbps() == null);
        assertThat(interfaces.getLast().isLoopback()).isTrue();
    }

    @Test
    void ordersNamesByTheirNumbers() {
        machine.port("mlx5_10", 1, "1: DOWN", 10).port("mlx5_2", 1, "1: DOWN", 10);

        assertThat(machine.read().ports()).extracting(RdmaPort::device).containsExactly("mlx5_2", "mlx5_10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1", "::1", "2001:db8::", "2001:db8::1:0:0:1", "1:0:0:2::3", "10:0:1:2:3:4:5:6"})
    void writesAddressesInTheirShortForm(String address) {
        assertThat(Addresses.format(InetAddress.ofLiteral(address))).isEqualTo(address);
    }

    private RdmaPort port() {
        return machine.read().ports().getLast();
    }

    private String best() {
        return port().best().orElseThrow().describe();
    }
}
