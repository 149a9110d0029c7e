package dev.bluejay.cli.devices;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A network interface of this process's namespace.
 *
 * @param linkAddress the MAC or IPoIB address as sysfs writes it, or empty
 */
public record NetInterface(
        String name,
        State state,
        String linkLayer,
        @Nullable Integer speedMbps,
        @Nullable Integer mtu,
        List<InetAddress> addresses,
        String linkAddress,
        @Nullable PciLocation pci) {
    static final String LOOPBACK = "loopback";

    /** Up means enabled and with a carrier. */
    public enum State {
        UP,
        DOWN,
        UNKNOWN
    }

    public boolean isLoopback() {
        return linkLayer.equals(LOOPBACK);
    }

    /** Why a server would not listen here, as a sentence about the interface. */
    public Optional<String> problem() {
        if (state == State.DOWN) {
            return Optional.of(name + " is down");
        }
        if (addresses.stream().allMatch(InetAddress::isLinkLocalAddress)) {
            return Optional.of(name + (addresses.isEmpty() ? " has no IP address" : " has only link-local addresses"));
        }
        return Optional.empty();
    }

    /** The addresses at which a socket could listen. */
    List<ListenAddress> candidates() {
        return addresses.stream()
                .filter(_ -> state == State.UP)
                .map(address -> new ListenAddress(address, this, null))
                .toList();
    }
}
