package dev.bluejay.cli.devices;

import java.util.Optional;

/**
 * A transport, and why.
 *
 * @param provider as in an address, such as {@code rdmacm} or {@code ofi+tcp}
 */
public record TransportChoice(String provider, String reason) {
    /** On {@code ofi}, the provider of libfabric. */
    Optional<String> ofiProvider() {
        return provider.startsWith(Wishes.OFI_PREFIX)
                ? Optional.of(provider.substring(Wishes.OFI_PREFIX.length()))
                : Optional.empty();
    }
}
