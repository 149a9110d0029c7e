package dev.bluejay.cli.devices;

import dev.bluejay.cli.devices.InterfaceReader.Addressed;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes sys, proc and dev as the kernel would, and keeps what java.net would answer. */
final class MadeUpMachine {
    static final String V1 = "IB/RoCE v1";
    static final String V2 = "RoCE v2";
    static final String LINK_LOCAL_GID = "fe80:0000:0000:0000:0000:00ff:fe00:0001";
    static final String PCI = "sys/devices/pci0000:00/0000:00:01.0/";

    private final Path root;
    private final Set<String> names = new LinkedHashSet<>();
    private final Map<String, Addressed> addressed = new HashMap<>();

    MadeUpMachine(Path root) {
        this.root = root;
        write("dev/infiniband/rdma_cm", "").write("sys/class/net/bonding_masters", "");
        nic("lo", true, -1, "127.0.0.1", "::1").write("sys/class/net/lo/type", "772");
    }

    /** The uplinks mlx5_0 and mlx5_1 have no address. The scalable functions mlx5_2 and mlx5_3 have. */
    MadeUpMachine blueField() {
        nic("oob_net0", true, 1000, "203.0.113.9").link("sys/class/net/oob_net0/device", "sys/devices/platform/oob");
        for (int side = 0; side < 2; side++) {
            String function = PCI + "0000:03:00." + side;
            String uplink = "mlx5_" + side;
            String scalable = "mlx5_" + (side + 2);
            String scalableFolder = function + "/mlx5_core.sf." + (side + 2);
            String nic = "enp3s0f" + side + "s0";
            write(function + "/numa_node", "0");
            nic("p" + side, true, 100_000).link("sys/class/net/p" + side + "/device", function);
            port(uplink, 1, "4: ACTIVE", 100).link("sys/class/infiniband/" + uplink + "/device", function);
            gid(uplink, 1, 0, LINK_LOCAL_GID, V1, "p" + side).gid(uplink, 1, 1, LINK_LOCAL_GID, V2, "p" + side);
            roce(scalable, 1, 100, nic, "192.0.2." + (side + 1));
            link("sys/class/infiniband/" + scalable + "/device", scalableFolder);
            link("sys/class/net/" + nic + "/device", scalableFolder);
        }
        return this;
    }

    /** An active port with a table like ConnectX's: link-local first, version 1 before 2, and empty entries. */
    MadeUpMachine roce(String device, int port, int gigabits, String nic, String address) {
        nic(nic, true, gigabits * 1000, "fe80::ff:fe00:1", address).port(device, port, "4: ACTIVE", gigabits);
        gid(device, port, 0, LINK_LOCAL_GID, V1, nic).gid(device, port, 1, LINK_LOCAL_GID, V2, nic);
        gid(device, port, 2, gidOf(address), V1, nic).gid(device, port, 3, gidOf(address), V2, nic);
        return write(portFolder(device, port) + "gids/9", gidOf("::"));
    }

    MadeUpMachine port(String device, int port, String state, int gigabits) {
        String folder = portFolder(device, port);
        return write(folder + "state", state)
                .write(folder + "link_layer", "Ethernet")
                .write(folder + "rate", gigabits + " Gb/sec (4X EDR)");
    }

    MadeUpMachine gid(String device, int port, int index, String value, String type, String nic) {
        String folder = portFolder(device, port);
        return write(folder + "gids/" + index, value)
                .write(folder + "gid_attrs/types/" + index, type)
                .write(folder + "gid_attrs/ndevs/" + index, nic);
    }

    MadeUpMachine nic(String name, boolean up, int speedMbps, String... addresses) {
        names.add(name);
        addressed.remove(name);
        if (addresses.length > 0) {
            addressed.put(
                    name,
                    new Addressed(
                            up,
                            name.equals("lo"),
                            9000,
                            Stream.of(addresses).map(InetAddress::ofLiteral).toList()));
        }
        String folder = "sys/class/net/" + name + "/";
        return write(folder + "type", "1")
                .write(folder + "carrier", up ? "1" : "0")
                .write(folder + "speed", "" + speedMbps)
                .write(folder + "mtu", "9000");
    }

    MadeUpMachine write(String file, String text) {
        return change(file, path -> Files.writeString(path, text + "\n"));
    }

    MadeUpMachine link(String file, String folder) {
        return change(file, path -> Files.createSymbolicLink(path, Files.createDirectories(root.resolve(folder))));
    }

    MadeUpMachine remove(String file) {
        return change(file, Files::delete);
    }

    /** Reading a folder fails even for root. */
    MadeUpMachine unreadable(String file) {
        return remove(file).change(file, Files::createDirectory);
    }

    Machine read() {
        String rows = names.stream().map(name -> "  " + name + ": 0 0\n").collect(Collectors.joining());
        write("proc/self/net/dev", "Inter-|   Receive\n face |bytes\n" + rows);
        return Machine.read(root, addressed);
    }

    static String portFolder(String device, int port) {
        return "sys/class/infiniband/" + device + "/ports/" + port + "/";
    }

    static String gidOf(String address) {
        String digits = HexFormat.of().formatHex(InetAddress.ofLiteral(address).getAddress());
        return (address.contains(":") ? digits : "0".repeat(20) + "ffff" + digits).replaceAll("(.{4})(?!$)", "$1:");
    }

    private interface Change {
        void apply(Path path) throws IOException;
    }

    private MadeUpMachine change(String file, Change change) {
        try {
            Files.createDirectories(root.resolve(file).getParent());
            change.apply(root.resolve(file));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
