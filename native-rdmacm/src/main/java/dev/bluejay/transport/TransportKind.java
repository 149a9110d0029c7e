package dev.bluejay.transport;

import java.util.List;
import java.util.Locale;

/**
 * The transports and their traits. Ask for a trait, and never compare a name.
 *
 * <p>The launcher reasons about other machines, and may run on one that cannot load the C library. So these traits are
 * stated here, and {@code transports.def} has those that C needs.
 */
public enum TransportKind {
    RDMACM(Trait.NETWORK, Trait.RDMA),
    OFI(Trait.NETWORK, Trait.LIBFABRIC, Trait.VIRTUAL_LINKS),
    LOCAL;

    /** The provider of libfabric that runs on RDMA devices. */
    public static final String VERBS = "verbs";

    /** What sets one transport apart from another. */
    public enum Trait {
        /** It listens at IP addresses, and so can join two machines. */
        NETWORK,
        /** It listens on RDMA ports, and not on any interface. Registering memory pins all of its pages. */
        RDMA,
        /** Its name goes on with {@code +} and a provider of libfabric. */
        LIBFABRIC,
        /** It can cross the virtual interfaces between an emulated host and its server. */
        VIRTUAL_LINKS
    }

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<Trait> traits;

    TransportKind(Trait... traits) {
        this.traits = List.of(traits);
    }

    /** Whether the transport of an address, such as {@code rdmacm} or {@code ofi+tcp}, has the trait. */
    public static boolean has(String provider, Trait trait) {
        int plus = provider.indexOf('+');
        TransportKind kind = valueOf((plus < 0 ? provider : provider.substring(0, plus)).toUpperCase(Locale.ROOT));
        return kind.has(trait) || (trait == Trait.RDMA && provider.equals(kind.provider(VERBS)));
    }

    /** Whether it has the trait whatever follows its name. */
    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** The name in options and addresses. */
    public String provider() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The name in addresses, on this provider of libfabric. */
    public String provider(String variant) {
        return String.join("+", provider(), variant);
    }
}
