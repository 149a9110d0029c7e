package dev.bluejay.cli.devices;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An address at which a server could listen.
 *
 * @param rdma null for a socket
 */
public record ListenAddress(
        InetAddress address, NetInterface nic, @Nullable Rdma rdma) {
    /** The port and the GID that the connection manager finds for the address. */
    public record Rdma(RdmaPort port, Gid gid) {
        public String reason() {
            return port.explain(gid);
        }
    }

    /** RoCE v1 comes last because it crosses no router. */
    static final Comparator<ListenAddress> BEST_FIRST = Comparator.comparing(ListenAddress::isRoceV1)
            .thenComparing(candidate -> candidate.address() instanceof Inet6Address)
            .thenComparing(ListenAddress::speedMbps, Comparator.reverseOrder());

    /** The address as a transport takes it. */
    public String host() {
        boolean scoped = address instanceof Inet6Address && address.isLinkLocalAddress();
        return Addresses.format(address) + (scoped ? "%" + nic.name() : "");
    }

    String hostOnInterface() {
        return host() + " on " + nic.name();
    }

    public String describe() {
        return rdma == null
                ? hostOnInterface()
                : hostOnInterface() + " of " + rdma.port().name() + ", GID "
                        + rdma.gid().index() + " (" + rdma.gid().type() + ")";
    }

    boolean isRoutable() {
        return !address.isLinkLocalAddress();
    }

    /** The same way out, at an address that the user has fixed. Loopback answers at all of 127/8, though it lists one. */
    Optional<ListenAddress> at(InetAddress fixed) {
        boolean answers = address.equals(fixed) || (address.isLoopbackAddress() && fixed.isLoopbackAddress());
        return answers ? Optional.of(new ListenAddress(fixed, nic, rdma)) : Optional.empty();
    }

    boolean isOnDevice(String name) {
        return rdma != null && rdma.port().isNamed(name);
    }

    /** The port, or for a socket the interface. */
    String portOrInterface() {
        return rdma != null ? rdma.port().name() : nic.name();
    }

    private boolean isRoceV1() {
        return rdma != null && rdma.gid().type().equals(Gid.ROCE_V1);
    }

    private int speedMbps() {
        return Objects.requireNonNullElse(rdma != null ? rdma.port().speedMbps() : nic.speedMbps(), 0);
    }
}
