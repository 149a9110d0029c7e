package dev.bluejay.cli.devices;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a NIC sits in the machine.
 *
 * @param pciPath the bridges from the root down, then the NIC's own function; empty if it is on another bus
 */
public record PciLocation(List<String> pciPath, @Nullable Integer numaNode) {
    private static final Pattern PCI_FUNCTION =
            Pattern.compile("\\p{XDigit}{4,}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]");

    /** The NIC behind an entry of /sys/class, also through a VLAN, bond or bridge. Null if it is all software. */
    static @Nullable PciLocation behind(Path entry) {
        try {
            return at(entry.resolve("device").toRealPath());
        } catch (IOException _) {
            return Sysfs.names(entry).stream()
                    .filter(name -> name.startsWith("lower_"))
                    .map(name -> behind(entry.resolve(name)))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
        }
    }

    /** A scalable function or a virtio device hangs below its PCI function, which alone knows the NUMA node. */
    private static PciLocation at(Path device) {
        List<String> pciPath = new ArrayList<>();
        Integer numaNode = null;
        for (Path folder = device; folder != null; folder = folder.getParent()) {
            String name = String.valueOf(folder.getFileName());
            if (PCI_FUNCTION.matcher(name).matches()) {
                numaNode = pciPath.isEmpty() ? Sysfs.number(folder.resolve("numa_node")) : numaNode;
                pciPath.addFirst(name);
            }
        }
        return new PciLocation(List.copyOf(pciPath), numaNode);
    }
}
