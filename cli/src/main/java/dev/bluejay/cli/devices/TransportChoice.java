package dev.bluejay.cli.devices;

import dev.bluejay.transport.TransportKind;
import dev.bluejay.transport.TransportKind.Trait;
import java.util.Optional;

/**
 * A transport, and why. The three factories give the default for each way from a host to its server.
 *
 * @param provider as in an address, such as {@code rdmacm} or {@code ofi+tcp}
 */
public record TransportChoice(String provider, String reason) {
    static final String TCP = "tcp";

    public static TransportChoice overRdma(String reason) {
        return new TransportChoice(TransportKind.RDMACM.provider(), reason);
    }

    public static TransportChoice overSockets(String reason) {
        return new TransportChoice(TransportKind.OFI.provider(TCP), reason);
    }

    public static TransportChoice withinMachine(String reason) {
        return new TransportChoice(TransportKind.LOCAL.provider(), reason);
    }

    public boolean has(Trait trait) {
        return TransportKind.has(provider, trait);
    }

    /** The provider of libfabric, if it uses one. */
    Optional<String> ofiProvider() {
        return has(Trait.LIBFABRIC) ? Optional.of(provider.substring(provider.indexOf('+') + 1)) : Optional.empty();
    }
}
