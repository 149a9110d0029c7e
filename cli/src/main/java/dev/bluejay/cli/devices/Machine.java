package dev.bluejay.cli.devices;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A machine's RDMA ports and network interfaces at one moment. Read it again to see a change. */
public record Machine(List<RdmaPort> ports, List<NetInterface> interfaces) {
    public static Machine read() {
        return read(Path.of("/"), InterfaceReader.askJava());
    }

    /** Unlike the JDK's way, this asks no name server. */
    public static String name() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException _) {
            return "unknown";
        }
    }

    /** Reads sys, proc and dev below a root. */
    static Machine read(Path root, Map<String, InterfaceReader.Addressed> addressed) {
        List<NetInterface> interfaces = new InterfaceReader(root, addressed).read();
        return new Machine(new PortReader(root, interfaces).read(), interfaces);
    }

    /** Every address at which a server could listen, over RDMA or with sockets, best first. */
    List<ListenAddress> candidates(boolean rdma) {
        return (rdma
                        ? ports.stream().flatMap(port -> port.candidates().stream())
                        : interfaces.stream().flatMap(nic -> nic.candidates().stream()))
                .sorted(ListenAddress.BEST_FIRST)
                .toList();
    }
}
