package dev.bluejay.cli.devices;

import dev.bluejay.protocol.Limits;
import dev.bluejay.transport.TransportException;
import dev.bluejay.transport.TransportKind;
import dev.bluejay.transport.TransportKind.Trait;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about the way from hosts to their server. Options that contradict each other are refused.
 *
 * @param devices RDMA devices such as {@code mlx5_2}, or single ports such as {@code mlx5_2:1}
 */
public record TransportOptions(
        @Nullable TransportKind transport,
        @Nullable String ofiProvider,
        List<String> devices,
        List<String> interfaces,
        List<String> addresses,
        @Nullable Integer lanes) {
    public static final TransportOptions NONE = new TransportOptions(null, null, List.of(), List.of(), List.of(), null);

    static final String ASKED = "as asked";

    public TransportOptions {
        devices = devices.stream().distinct().toList();
        interfaces = interfaces.stream().distinct().toList();
        addresses = addresses.stream().distinct().toList();
        boolean narrowed = !devices.isEmpty() || !interfaces.isEmpty();
        if (ofiProvider != null && transport != null && !transport.has(Trait.LIBFABRIC)) {
            throw new TransportException("--ofi-provider is for the transport ofi, not " + transport.provider());
        }
        if (narrowed && transport != null && !transport.has(Trait.NETWORK)) {
            throw new TransportException(
                    "the transport " + transport.provider() + " uses no network; leave out --device and --interface");
        }
        if (narrowed && !addresses.isEmpty()) {
            throw new TransportException("--address leaves nothing to choose; leave out --device and --interface");
        }
        if (!devices.isEmpty()
                && ofiProvider != null
                && !TransportKind.has(TransportKind.OFI.provider(ofiProvider), Trait.RDMA)) {
            throw new TransportException(
                    "--device names RDMA devices, which ofi+" + ofiProvider + " does not use; give --interface");
        }
    }

    /** The transport that the options settle whatever the machine has, or else the fallback. */
    public TransportChoice transportOr(Supplier<TransportChoice> fallback) {
        if (ofiProvider != null) {
            return new TransportChoice(TransportKind.OFI.provider(ofiProvider), ASKED);
        }
        if (transport == null) {
            return devices.isEmpty() ? fallback.get() : TransportChoice.overRdma(ASKED);
        }
        String variant = devices.isEmpty() ? TransportChoice.TCP : TransportKind.VERBS;
        return new TransportChoice(
                transport.has(Trait.LIBFABRIC) ? transport.provider(variant) : transport.provider(), ASKED);
    }

    /** Whether the user has chosen a transport that stays within a machine. */
    public boolean excludesNetwork() {
        return transport != null && !transport.has(Trait.NETWORK);
    }

    /** As many as were asked for, or else one for each thing that was named. */
    public int laneCount() {
        int named = Math.max(addresses.size(), Math.max(devices.size(), interfaces.size()));
        return lanes != null ? lanes : Math.clamp(named, 1, Limits.LANES);
    }

    public boolean namesWhereToListen() {
        return !(devices.isEmpty() && interfaces.isEmpty() && addresses.isEmpty());
    }

    public TransportOptions withAddresses(List<String> given) {
        return new TransportOptions(transport, ofiProvider, devices, interfaces, given, lanes);
    }

    public TransportOptions withLanes(int count) {
        return new TransportOptions(transport, ofiProvider, devices, interfaces, addresses, count);
    }

    /** These options, held to some interfaces unless they say where to listen already or need no network. */
    public TransportOptions withDefaultInterfaces(List<String> defaults) {
        return namesWhereToListen() || excludesNetwork()
                ? this
                : new TransportOptions(transport, ofiProvider, devices, defaults, addresses, lanes);
    }
}
