package dev.bluejay.cli.devices;

import dev.bluejay.protocol.Limits;
import dev.bluejay.transport.TransportException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about the way from hosts to their server. Options that contradict each other are refused.
 *
 * @param transport {@code rdmacm}, {@code ofi} or {@code local}
 * @param devices RDMA devices such as {@code mlx5_2}, or single ports such as {@code mlx5_2:1}
 */
public record Wishes(
        @Nullable String transport,
        @Nullable String ofiProvider,
        List<String> devices,
        List<String> interfaces,
        List<String> addresses,
        @Nullable Integer lanes) {
    public static final Wishes NONE = new Wishes(null, null, List.of(), List.of(), List.of(), null);

    public static final String RDMACM = "rdmacm";
    public static final String LOCAL = "local";
    public static final String OFI_TCP = "ofi+tcp";

    static final String OFI_PREFIX = "ofi+";

    public Wishes {
        devices = devices.stream().distinct().toList();
        interfaces = interfaces.stream().distinct().toList();
        addresses = addresses.stream().distinct().toList();
        boolean narrowed = !devices.isEmpty() || !interfaces.isEmpty();
        if (ofiProvider != null && transport != null && !transport.equals("ofi")) {
            throw new TransportException("--ofi-provider is for the transport ofi, not " + transport);
        }
        if (narrowed && LOCAL.equals(transport)) {
            throw new TransportException("the transport local uses no network; leave out --device and --interface");
        }
        if (narrowed && !addresses.isEmpty()) {
            throw new TransportException("--address leaves nothing to choose; leave out --device and --interface");
        }
        if (!devices.isEmpty() && ofiProvider != null && !needsRdma(OFI_PREFIX + ofiProvider)) {
            throw new TransportException(
                    "--device names RDMA devices, which ofi+" + ofiProvider + " does not use; give --interface");
        }
    }

    /** Whether a provider listens on RDMA ports, and not on any interface. */
    public static boolean needsRdma(String provider) {
        return provider.equals(RDMACM) || provider.equals(OFI_PREFIX + "verbs");
    }

    /** The transport that the options settle whatever the machine has, or else the fallback. */
    public TransportChoice transportOr(Supplier<TransportChoice> fallback) {
        return provider().map(name -> new TransportChoice(name, "as asked")).orElseGet(fallback);
    }

    private Optional<String> provider() {
        if (ofiProvider != null) {
            return Optional.of(OFI_PREFIX + ofiProvider);
        }
        if ("ofi".equals(transport)) {
            return Optional.of(devices.isEmpty() ? OFI_TCP : OFI_PREFIX + "verbs");
        }
        return transport == null && !devices.isEmpty() ? Optional.of(RDMACM) : Optional.ofNullable(transport);
    }

    /** As many as were asked for, or else one for each thing that was named. */
    public int laneCount() {
        int named = Math.max(addresses.size(), Math.max(devices.size(), interfaces.size()));
        return lanes != null ? lanes : Math.clamp(named, 1, Limits.LANES);
    }

    public boolean namesAPlace() {
        return !(devices.isEmpty() && interfaces.isEmpty() && addresses.isEmpty());
    }

    /** These wishes, held to some interfaces unless they name a place already or need no network. */
    public Wishes orOn(List<String> defaults) {
        return namesAPlace() || LOCAL.equals(transport)
                ? this
                : new Wishes(transport, ofiProvider, devices, defaults, addresses, lanes);
    }
}
