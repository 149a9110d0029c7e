package dev.bluejay.cli;

import dev.bluejay.cli.devices.TransportOptions;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.TransportSetup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.status.TelemetryOptions;
import dev.bluejay.cli.status.TraceFile;
import dev.bluejay.transport.Transport;
import dev.bluejay.transport.TransportKind;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options of every command that starts servers, or is one. */
final class ServerOptions {
    @Option(
            names = "--transport",
            paramLabel = "T",
            description =
                    "How hosts reach their server: rdmacm, ofi or local. Default: rdmacm where an RDMA port is usable,"
                            + " or else ofi between machines and local within one.")
    private @Nullable TransportKind kind;

    @Option(
            names = "--ofi-provider",
            paramLabel = "NAME",
            description = "The provider of libfabric that ofi uses. Default: tcp, or verbs with --device.")
    private @Nullable String ofiProvider;

    @Option(
            names = "--device",
            paramLabel = "NAME",
            split = ",",
            description =
                    "Use only these RDMA devices, such as mlx5_2, or ports, such as mlx5_2:1. See bluejay devices.")
    private List<String> devices = List.of();

    @Option(
            names = "--interface",
            paramLabel = "NAME",
            split = ",",
            description = "Use only these network interfaces, or the RDMA ports behind them.")
    private List<String> interfaces = List.of();

    @Option(
            names = "--lanes",
            paramLabel = "N",
            converter = Converters.LaneCount.class,
            description = "How many queue pairs or TCP streams each rank has to its server. Default: one for each"
                    + " device, interface or address that is named, or else 1.")
    private @Nullable Integer lanes;

    @Option(
            names = "--peer-timeout",
            paramLabel = "SECONDS",
            description = "How long a host or server may be out of reach before it counts as lost."
                    + " Default: $BLUEJAY_PEER_TIMEOUT, or 30.")
    private @Nullable Duration chosenPeerTimeout;

    @Option(
            names = "--staging",
            paramLabel = "SIZE",
            converter = Converters.StagingSize.class,
            description = "The memory that each server pins. Larger buffers pass through it. Default: 256MiB.")
    private long stagingBytes = 256 << 20;

    @Option(
            names = "--metrics",
            paramLabel = "[IP:]PORT",
            description =
                    "Serve Prometheus metrics there; a machine's further servers count up. Default IP: 127.0.0.1.")
    private @Nullable InetSocketAddress metrics;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "At the end, write a timeline of all servers to this new file, for Perfetto.")
    private @Nullable Path trace;

    @Option(names = "--verbose", description = "Log what the servers do.")
    private boolean verbose;

    long stagingBytes() {
        return stagingBytes;
    }

    TransportOptions transportOptions(List<String> addresses) {
        return new TransportOptions(kind, ofiProvider, devices, interfaces, addresses, lanes);
    }

    /** Also checks the trace's file, so that a mistake in its name does not cost a run. */
    ServerSetup setUp(Cluster cluster, Mode mode) {
        if (mode != Mode.OFF) {
            cluster.checkRanksPerServer();
        }
        ServerSetup setup = setUp(cluster.chooseTransport(transportOptions(List.of()), mode));
        setup.telemetry().checkTrace();
        return setup;
    }

    ServerSetup setUp(TransportSetup transport) {
        TelemetryOptions telemetry = new TelemetryOptions(metrics, trace == null ? null : new TraceFile(trace));
        return new ServerSetup(transport, stagingBytes, peerTimeout(), verbose, telemetry);
    }

    private Duration peerTimeout() {
        if (chosenPeerTimeout != null) {
            return chosenPeerTimeout;
        }
        String seconds = System.getenv().getOrDefault("BLUEJAY_PEER_TIMEOUT", "");
        try {
            return seconds.isEmpty() ? Transport.DEFAULT_PEER_TIMEOUT : Converters.seconds(seconds);
        } catch (TypeConversionException e) {
            throw new LaunchException("BLUEJAY_PEER_TIMEOUT: " + e.getMessage());
        }
    }
}
