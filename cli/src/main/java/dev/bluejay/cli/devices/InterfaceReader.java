package dev.bluejay.cli.devices;

import dev.bluejay.cli.devices.NetInterface.State;
import dev.bluejay.transport.TransportException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Puts the network interfaces together from three sources, as none is enough. java.net has the addresses, but omits
 * interfaces that have none. /proc has all the names. sysfs has the rest, but shows the namespace in which it was
 * mounted, which after nsenter or unshare is not ours.
 */
final class InterfaceReader {
    /** What java.net knows of an interface. */
    record Addressed(boolean up, boolean loopback, int mtu, List<InetAddress> addresses) {}

    private final Path folder;
    private final Map<String, Addressed> addressed;
    private final Set<String> names;
    private final boolean sysfsIsOurs;

    InterfaceReader(Path root, Map<String, Addressed> addressed) {
        this.folder = root.resolve("sys/class/net");
        this.addressed = addressed;
        names = new HashSet<>(addressed.keySet());
        Sysfs.text(root.resolve("proc/self/net/dev"))
                .lines()
                .filter(line -> line.contains(":"))
                .forEach(line -> names.add(line.substring(0, line.indexOf(':')).strip()));
        sysfsIsOurs = Sysfs.names(folder).stream()
                .filter(name -> Files.isDirectory(folder.resolve(name)))
                .collect(Collectors.toSet())
                .equals(names);
    }

    static Map<String, Addressed> askJava() {
        Map<String, Addressed> found = new HashMap<>();
        for (NetworkInterface each : listWithJava()) {
            try {
                List<InetAddress> addresses = Collections.list(each.getInetAddresses());
                // Java reverses the kernel's order, in which an interface's primary address comes first.
                found.put(
                        each.getName(),
                        new Addressed(each.isUp(), each.isLoopback(), each.getMTU(), addresses.reversed()));
            } catch (SocketException _) {
                // It has been deleted since it was listed.
            }
        }
        return found;
    }

    List<NetInterface> read() {
        return names.stream()
                .sorted(Sysfs.BY_NUMBERS)
                .map(name -> sysfsIsOurs ? describe(name) : describeWithoutSysfs(name))
                .toList();
    }

    private NetInterface describe(String name) {
        Path entry = folder.resolve(name);
        Addressed known = addressed.get(name);
        boolean up = known != null
                ? known.up()
                : Sysfs.text(entry.resolve("carrier")).equals("1");
        return new NetInterface(
                name,
                up ? State.UP : State.DOWN,
                linkLayer(Sysfs.text(entry.resolve("type"))),
                Sysfs.number(entry.resolve("speed")),
                Sysfs.number(entry.resolve("mtu")),
                known != null ? known.addresses() : List.of(),
                Sysfs.text(entry.resolve("address")),
                PciLocation.behind(entry));
    }

    private NetInterface describeWithoutSysfs(String name) {
        Addressed known = addressed.get(name);
        if (known == null) {
            return new NetInterface(name, State.UNKNOWN, "unknown", null, null, List.of(), "", null);
        }
        State state = known.up() ? State.UP : State.DOWN;
        String linkLayer = known.loopback() ? NetInterface.LOOPBACK : "unknown";
        return new NetInterface(name, state, linkLayer, null, known.mtu(), known.addresses(), "", null);
    }

    /** The numbers are the kernel's ARPHRD constants. */
    private static String linkLayer(String type) {
        return switch (type) {
            case "1" -> "Ethernet";
            case "32" -> "InfiniBand";
            case "772" -> NetInterface.LOOPBACK;
            default -> "unknown";
        };
    }

    private static List<NetworkInterface> listWithJava() {
        try {
            return NetworkInterface.networkInterfaces().toList();
        } catch (SocketException e) {
            // Java has no other way to say that no interface has an address, as in a new namespace.
            if (String.valueOf(e.getMessage()).startsWith("No network interfaces")) {
                return List.of();
            }
            throw new TransportException("cannot list the network interfaces: " + e.getMessage());
        }
    }
}
