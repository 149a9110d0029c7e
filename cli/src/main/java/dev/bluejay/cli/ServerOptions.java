package dev.bluejay.cli;

import dev.bluejay.cli.launch.Cluster;
import dev.bluejay.cli.launch.ServerSetup;
import dev.bluejay.transport.NativeTransport;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that starts servers, or is one. */
final class ServerOptions {
    private enum Provider {
        RDMACM,
        LOCAL
    }

    @Option(
            names = "--transport",
            paramLabel = "T",
            description =
                    "How hosts reach their server: rdmacm or local. Default: rdmacm where an RDMA port is active.")
    private @Nullable Provider provider;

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
            return new ServerSetup(provider.name().toLowerCase(Locale.ROOT), "as asked", stagingBytes, verbose);
        }
        NativeTransport.Suggestion suggestion = NativeTransport.suggest();
        return new ServerSetup(suggestion.provider(), suggestion.reason(), stagingBytes, verbose);
    }

    ServerSetup resolveFor(Cluster cluster) {
        return cluster.link() == null ? resolve() : resolveOr("local", "the nodes' namespaces have no RDMA address");
    }

    /** With no device, it is better to say so than to listen where no classic client can connect. */
    ServerSetup resolveForClassic() {
        return resolveOr("rdmacm", "for classic clients");
    }

    private ServerSetup resolveOr(String fallback, String reason) {
        return provider != null ? resolve() : new ServerSetup(fallback, reason, stagingBytes, verbose);
    }
}
