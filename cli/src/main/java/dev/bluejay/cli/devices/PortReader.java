package dev.bluejay.cli.devices;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the RDMA ports from sysfs. */
final class PortReader {
    private static final Pattern RATE = Pattern.compile("([0-9]+(\\.[0-9]+)?) Gb/sec.*");
    private static final Pattern GID = Pattern.compile("\\p{XDigit}{4}(:\\p{XDigit}{4}){7}");

    private final Path root;
    private final List<NetInterface> interfaces;

    PortReader(Path root, List<NetInterface> interfaces) {
        this.root = root;
        this.interfaces = interfaces;
    }

    List<RdmaPort> read() {
        Path devices = root.resolve("sys/class/infiniband");
        List<RdmaPort> ports = new ArrayList<>();
        for (String device : Sysfs.names(devices)) {
            for (int number : Sysfs.numbers(devices.resolve(device, "ports"))) {
                ports.add(readPort(devices.resolve(device), device, number));
            }
        }
        return List.copyOf(ports);
    }

    private RdmaPort readPort(Path entry, String device, int number) {
        Path port = entry.resolve("ports/" + number);
        String linkLayer = orUnknown(Sysfs.text(port.resolve("link_layer")));
        boolean iwarp = Sysfs.text(entry.resolve("node_type")).endsWith("RNIC");
        List<Gid> gids = readGids(port, iwarp ? Gid.IWARP : linkLayer.equals(Gid.INFINIBAND) ? Gid.INFINIBAND : null);
        Path mode = root.resolve("sys/kernel/config/rdma_cm", device, "ports/" + number, "default_roce_mode");
        return new RdmaPort(
                device,
                number,
                orUnknown(Sysfs.text(port.resolve("state"))
                        .replaceFirst(".*: ", "")
                        .toLowerCase(Locale.ROOT)),
                linkLayer,
                speedMbps(Sysfs.text(port.resolve("rate"))),
                interfaces.stream()
                        .filter(nic -> gids.stream().anyMatch(gid -> gid.belongsTo(nic)))
                        .toList(),
                gids,
                roceVersion(Sysfs.text(mode)),
                Files.exists(root.resolve("dev/infiniband/rdma_cm")),
                PciLocation.behind(entry));
    }

    /** Only RoCE has entries of several types; the others give theirs as {@code onlyType}. */
    private static List<Gid> readGids(Path port, @Nullable String onlyType) {
        List<Gid> gids = new ArrayList<>();
        for (int index : Sysfs.numbers(port.resolve("gids"))) {
            String value = Sysfs.text(port.resolve("gids/" + index));
            if (isEmpty(value) || !GID.matcher(value).matches()) {
                continue;
            }
            String type =
                    onlyType != null ? onlyType : roceVersion(Sysfs.text(port.resolve("gid_attrs/types/" + index)));
            if (!type.isEmpty()) {
                String nic = Sysfs.text(port.resolve("gid_attrs/ndevs/" + index));
                gids.add(new Gid(index, value, type, nic.isEmpty() ? null : nic));
            }
        }
        return List.copyOf(gids);
    }

    /** An empty entry is all zeros, on InfiniBand after the subnet's prefix. */
    private static boolean isEmpty(String gid) {
        return gid.equals("0000:0000:0000:0000:0000:0000:0000:0000")
                || gid.equals("fe80:0000:0000:0000:0000:0000:0000:0000");
    }

    private static String roceVersion(String kernelName) {
        return switch (kernelName) {
            case "IB/RoCE v1" -> Gid.ROCE_V1;
            case "RoCE v2" -> Gid.ROCE_V2;
            default -> "";
        };
    }

    private static @Nullable Integer speedMbps(String rate) {
        Matcher gigabits = RATE.matcher(rate);
        return gigabits.matches() ? Integer.valueOf((int) (Double.parseDouble(gigabits.group(1)) * 1000)) : null;
    }

    private static String orUnknown(String text) {
        return text.isEmpty() ? "unknown" : text;
    }
}
