package dev.bluejay.cli;

import dev.bluejay.cli.devices.Wishes;
import dev.bluejay.cli.launch.Cluster;
import dev.bluejay.cli.launch.ServerSetup;
import dev.bluejay.transport.NativeTransport;
import dev.bluejay.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that starts servers, or is one. */
final class ServerOptions {
    private enum Provider {
        RDMACM,
        OFI,
        LOCAL
    }

    @Option(
            names = "--transport",
            paramLabel = "T",
            description =
                    "How hosts reach their server: rdmacm, ofi or local. Default: rdmacm where an RDMA port is active.")
    private @Nullable Provider provider;

    @Option(
            names = "--ofi-provider",
            paramLabel = "NAME",
            description = "The provider of libfabric that ofi uses. Default: tcp.")
    private String ofiProvider = "tcp";

    @Option(
            names = "--lanes",
            paramLabel = "N",
            converter = Converters.LaneCount.class,
            description = "How many queue pairs or TCP streams each rank has to its server. Default: 1.")
    private int lanes = 1;

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            converter = Converters.Seconds.class,
            description = "How long a host or server may be out of reach before it counts as lost. Default: 30.")
    private Duration peerTimeout = Transport.DEFAULT_PEER_TIMEOUT;

    @Option(
            names = "--staging",
            paramLabel = "SIZE",
            converter = Converters.StagingSize.class,
            description = "The memory that each server pins. Larger buffers pass through it. Default: 256MiB.")
    private long stagingBytes = 256 << 20;

    @Option(names = "--verbose", description = "Log what the servers do.")
    private boolean verbose;

    ServerSetup resolve() {
        if (provider != null) {
            return setUp(provider.name().toLowerCase(Locale.ROOT), "as asked");
        }
        NativeTransport.Suggestion suggestion = NativeTransport.suggest();
        return setUp(suggestion.provider(), suggestion.reason());
    }

    ServerSetup resolveFor(Cluster cluster) {
        return cluster.link() == null ? resolve() : resolveOr("local", "the nodes' namespaces have no RDMA address");
    }

    /** With no device, it is better to say so than to listen where no classic client can connect. */
    ServerSetup resolveForClassic() {
        return resolveOr("rdmacm", "for classic clients");
    }

    private ServerSetup resolveOr(String fallback, String reason) {
        return provider != null ? resolve() : setUp(fallback, reason);
    }

    private ServerSetup setUp(String transport, String reason) {
        String name = transport.equals("ofi") ? "ofi+" + ofiProvider : transport;
        Wishes wishes = new Wishes(provider == null ? null : transport, null, List.of(), List.of(), List.of(), lanes);
        return new ServerSetup(name, reason, wishes, stagingBytes, peerTimeout, verbose);
    }
}
