package dev.bluejay.cli.devices;

import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.TransportException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The providers of libfabric that {@code ofi} can use here.
 *
 * @param problem why libfabric cannot be asked, with the remedy
 */
public record Libfabric(List<String> providers, @Nullable String problem) {
    /** Loads libfabric, which takes some tenths of a second. */
    public static Libfabric read() {
        return read(NativeTransport::ofiProviders);
    }

    static Libfabric read(Supplier<List<String>> providers) {
        try {
            return new Libfabric(providers.get(), null);
        } catch (TransportException e) {
            return new Libfabric(List.of(), e.getMessage());
        }
    }

    /** Refuses a transport on {@code ofi} whose provider is not here. No other loads libfabric. */
    public static void check(TransportChoice transport) {
        transport.ofiProvider().ifPresent(provider -> read().require(provider));
    }

    void require(String provider) {
        if (problem != null) {
            throw new TransportException(problem);
        }
        if (!providers.contains(provider)) {
            throw new TransportException("libfabric has no usable provider '" + provider + "' here; it has "
                    + ListenErrors.list(providers.stream()));
        }
    }
}
