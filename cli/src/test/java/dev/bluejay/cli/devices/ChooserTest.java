package dev.bluejay.cli.devices;

import static dev.bluejay.cli.devices.MadeUpMachine.V1;
import static dev.bluejay.cli.devices.MadeUpMachine.V2;
import static dev.bluejay.cli.devices.MadeUpMachine.gidOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bluejay.transport.TransportException;
import dev.bluejay.transport.TransportKind;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChooserTest {
    private final MadeUpMachine machine;

    ChooserTest(@TempDir Path root) {
        machine = new MadeUpMachine(root);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                        | rdmacm 192.0.2.1
            lanes=4                                   | rdmacm 192.0.2.1 192.0.2.2
            device=mlx5_3                             | rdmacm 192.0.2.2
            device=mlx5_3:1 lanes=2                   | rdmacm 192.0.2.2
            device=mlx5_3,mlx5_2                      | rdmacm 192.0.2.2 192.0.2.1
            device=mlx5_2,mlx5_3 lanes=1              | rdmacm 192.0.2.1
            interface=enp3s0f1s0                      | rdmacm 192.0.2.2
            address=192.0.2.2,192.0.2.1,192.0.2.2     | rdmacm 192.0.2.2 192.0.2.1
            provider=verbs lanes=3                    | ofi+verbs 192.0.2.1 192.0.2.2
            transport=ofi device=mlx5_3               | ofi+verbs 192.0.2.2
            transport=ofi lanes=9                     | ofi+tcp 192.0.2.1 192.0.2.2 203.0.113.9
            provider=tcp interface=lo                 | ofi+tcp 127.0.0.1
            transport=ofi address=127.0.0.2,[::1]     | ofi+tcp 127.0.0.2 ::1
            transport=local address=any-name          | local
            """)
    void choosesOnABlueField(String options, String expected) {
        machine.blueField();

        assertThat(choose(options)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            device=mlx5_9                      | no RDMA device 'mlx5_9'; this machine has mlx5_0:1, mlx5_1:1, mlx5_2:1
            device=mlx5_2,mlx5_4 lanes=1       | mlx5_4:1 is down
            device=mlx5_0                      | p0 has no IP address
            device=mlx5_2 interface=enp3s0f1s0 | mlx5_2 has no address on the interfaces
            interface=eth9                     | no interface 'eth9'; this machine has dark, enp3s0f0s0, enp3s0f1s0, lo
            interface=oob_net0                 | no RDMA port is behind oob_net0; give --transport ofi
            transport=ofi interface=dark       | dark is down
            transport=ofi interface=p1         | p1 has no IP address
            transport=ofi interface=zeroconf   | zeroconf has only link-local addresses
            transport=ofi address=198.51.100.1 | cannot listen at 198.51.100.1: dark is down
            address=192.0.2.77                 | no interface has that address; usable addresses: 192.0.2.1 on enp3
            address=127.0.0.1                  | no RDMA port is behind lo
            address=[192.0.2.1]:7471           | a port goes in --port
            transport=local device=mlx5_2      | local uses no network
            transport=local interface=lo       | local uses no network
            transport=rdmacm provider=tcp      | --ofi-provider is for the transport ofi, not rdmacm
            provider=tcp device=mlx5_2         | which ofi+tcp does not use
            address=192.0.2.1 device=mlx5_2    | --address leaves nothing to choose
            """)
    void saysWhyAWishCannotBeMet(String options, String cause) {
        machine.blueField().port("mlx5_4", 1, "1: DOWN", 10);
        machine.nic("dark", false, -1, "198.51.100.1").nic("zeroconf", true, 1000, "169.254.0.9", "fe80::9");

        assertThatThrownBy(() -> choose(options))
                .isInstanceOf(TransportException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void prefersVersionTwoThenIpv4ThenSpeed() {
        machine.roce("a", 1, 400, "eth0", "192.0.2.1")
                .write("sys/kernel/config/rdma_cm/a/ports/1/default_roce_mode", V1);
        machine.roce("b", 1, 200, "eth1", "2001:db8::2");
        machine.roce("c", 1, 25, "eth2", "192.0.2.3").roce("d", 1, 100, "eth3", "192.0.2.4");
        machine.roce("e", 1, 400, "eth4", "169.254.0.5");

        assertThat(choose("lanes=16")).isEqualTo("rdmacm 192.0.2.4 192.0.2.3 2001:db8::2 192.0.2.1");
    }

    @Test
    void givesEachNamedDeviceALaneBeforeAnyGetsTwo() {
        machine.roce("a", 1, 100, "eth0", "192.0.2.1").roce("a", 2, 100, "eth1", "192.0.2.2");
        machine.roce("b", 1, 25, "eth2", "192.0.2.3");

        assertThat(choose("device=a,b")).isEqualTo("rdmacm 192.0.2.1 192.0.2.3");
        assertThat(choose("device=a,b lanes=3")).isEqualTo("rdmacm 192.0.2.1 192.0.2.3 192.0.2.2");
    }

    @Test
    void usesTwoVlansOfOnePortOnlyIfTheyAreNamed() {
        machine.roce("a", 1, 100, "eth0", "192.0.2.1").nic("eth0.7", true, 100_000, "192.0.2.7");
        machine.gid("a", 1, 5, gidOf("192.0.2.7"), V2, "eth0.7");

        assertThat(choose("lanes=2")).isEqualTo("rdmacm 192.0.2.1");
        assertThat(choose("interface=eth0,eth0.7")).isEqualTo("rdmacm 192.0.2.1 192.0.2.7");
    }

    @Test
    void leavesLocalOnlyWhenHostsAreElsewhere() {
        machine.nic("eth0", true, 1000, "192.0.2.1").port("mlx5_0", 1, "1: DOWN", 10);

        assertThat(choose("lanes=2")).isEqualTo("local");
        assertThat(choose("interface=eth0")).isEqualTo("ofi+tcp 192.0.2.1");
        assertThat(choose("address=192.0.2.1")).isEqualTo("ofi+tcp 192.0.2.1");
        assertThat(new Chooser(machine.read(), TransportOptions.NONE)
                        .transport(true)
                        .provider())
                .isEqualTo("ofi+tcp");
        assertThatThrownBy(() -> choose("transport=rdmacm")).hasMessageContaining("mlx5_0:1 is down");
    }

    @Test
    void prefersANicToABridgeAndThatToLoopback() {
        assertThat(choose("transport=ofi lanes=3")).isEqualTo("ofi+tcp 127.0.0.1");

        machine.nic("docker0", true, 10_000, "198.51.100.1");
        assertThat(choose("transport=ofi lanes=3")).isEqualTo("ofi+tcp 198.51.100.1");

        machine.nic("eth0", true, 1000, "2001:db8::1", "192.0.2.1").link("sys/class/net/eth0/device", "sys/devices/x");
        assertThat(choose("transport=ofi lanes=3")).isEqualTo("ofi+tcp 192.0.2.1");
    }

    @Test
    void describesTheChoiceInOneLine() {
        Chooser chooser = new Chooser(machine.blueField().read(), transportOptions("lanes=2"));

        assertThat(chooser.addresses(chooser.transport(false)).describe())
                .isEqualTo("transport rdmacm (an RDMA port is active)"
                        + " at 192.0.2.1 on enp3s0f0s0 of mlx5_2:1, GID 3 (RoCE v2)"
                        + " and 192.0.2.2 on enp3s0f1s0 of mlx5_3:1, GID 3 (RoCE v2):"
                        + " the best of the usable ports, preferring RoCE v2 to v1, then IPv4, then speed");
    }

    private String choose(String options) {
        Chooser chooser = new Chooser(machine.read(), transportOptions(options));
        ListenChoice choice = chooser.addresses(chooser.transport(false));
        return choice.transport().provider()
                + choice.listeners().stream().map(each -> " " + each.host()).collect(Collectors.joining());
    }

    private static TransportOptions transportOptions(String options) {
        Map<String, String> values = new HashMap<>();
        for (String option : options.split(" ", -1)) {
            values.put(option.replaceFirst("=.*", ""), option.replaceFirst(".*=", ""));
        }
        return new TransportOptions(
                values.containsKey("transport")
                        ? TransportKind.valueOf(values.get("transport").toUpperCase(Locale.ROOT))
                        : null,
                values.get("provider"),
                list(values.get("device")),
                list(values.get("interface")),
                list(values.get("address")),
                values.containsKey("lanes") ? Integer.valueOf(values.get("lanes")) : null);
    }

    private static List<String> list(@Nullable String names) {
        return names == null ? List.of() : List.of(names.split(",", -1));
    }
}
