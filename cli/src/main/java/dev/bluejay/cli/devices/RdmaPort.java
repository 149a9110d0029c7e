package dev.bluejay.cli.devices;

import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One port of an RDMA device.
 *
 * @param state as the kernel names it, in lower case, such as {@code active}, {@code init} or {@code down}
 * @param interfaces the network devices behind its GIDs, VLANs among them
 * @param roceMode the default RoCE mode if configfs shows one, or else empty
 * @param hasConnectionManager whether programs can reach the kernel's connection manager
 */
public record RdmaPort(
        String device,
        int number,
        String state,
        String linkLayer,
        @Nullable Integer speedMbps,
        List<NetInterface> interfaces,
        List<Gid> gids,
        String roceMode,
        boolean hasConnectionManager,
        @Nullable PciLocation pci) {
    /** As {@code --device} takes it. */
    public String name() {
        return device + ":" + number;
    }

    /** Where a server on this port would listen. */
    public Optional<ListenAddress> best() {
        return candidates().stream().filter(ListenAddress::isRoutable).min(ListenAddress.BEST_FIRST);
    }

    /** Why a server would not listen here. */
    public Optional<String> problem() {
        return best().isPresent() ? Optional.empty() : Optional.of(name() + " " + findProblem());
    }

    /** {@code --device} names a port, or all ports of a device. */
    boolean isNamed(String name) {
        return device.equals(name) || name().equals(name);
    }

    List<ListenAddress> candidates() {
        if (!isActive() || !hasConnectionManager) {
            return List.of();
        }
        return interfaces.stream()
                .flatMap(nic -> nic.candidates().stream())
                .flatMap(socket -> gidFor(socket.nic(), socket.address()).stream()
                        .map(gid ->
                                new ListenAddress(socket.address(), socket.nic(), new ListenAddress.Rdma(this, gid))))
                .toList();
    }

    /** Why the connection manager takes this GID. Bluejay gives it only an IP address. */
    String explain(Gid gid) {
        if (!gid.isRoce()) {
            return "the connection manager takes the GID in the interface's link address";
        }
        String source = !roceMode.isEmpty()
                ? "as set in configfs"
                : gid.type().equals(Gid.ROCE_V2) ? "unless configfs has changed it" : "as it has no other";
        return "the connection manager takes the address's GID in the port's default mode, " + gid.type() + " "
                + source;
    }

    private boolean isActive() {
        return state.equals("active");
    }

    private Optional<Gid> gidFor(NetInterface nic, InetAddress address) {
        String mode = defaultMode();
        return gids.stream()
                .filter(gid -> gid.belongsTo(nic))
                .filter(gid -> !gid.isRoce() || (gid.type().equals(mode) && gid.holds(address)))
                .findFirst();
    }

    /** The kernel prefers version 2 on a port that has it. */
    private String defaultMode() {
        if (!roceMode.isEmpty()) {
            return roceMode;
        }
        return gids.stream().anyMatch(gid -> gid.type().equals(Gid.ROCE_V2)) ? Gid.ROCE_V2 : Gid.ROCE_V1;
    }

    private String findProblem() {
        if (!isActive()) {
            return switch (state) {
                case "down" -> "is down; check its cable and ip link";
                case "init" -> "is not active; it waits for a subnet manager";
                default -> "is not active; its state is " + state;
            };
        }
        if (!hasConnectionManager) {
            return "is out of reach without /dev/infiniband/rdma_cm; load the module rdma_ucm";
        }
        if (interfaces.isEmpty()) {
            return "has no network device here" + (linkLayer.equals(Gid.INFINIBAND) ? "; set up IPoIB" : "");
        }
        if (interfaces.stream().anyMatch(nic -> nic.problem().isEmpty())) {
            return "has no " + defaultMode() + " GID for any of its addresses";
        }
        return "has no usable address: "
                + interfaces.stream().flatMap(nic -> nic.problem().stream()).collect(joining(", "));
    }
}
