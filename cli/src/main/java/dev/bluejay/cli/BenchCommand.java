package dev.bluejay.cli;

import dev.bluejay.cli.bench.Benchmark;
import dev.bluejay.cli.launch.Cluster;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "bench",
        description = "Measures offloaded alltoall beside Open MPI's own, and verifies the data.",
        footer = "  bluejay bench -n 4 --nodes 2 --sizes 64KiB,4MiB")
final class BenchCommand implements Runnable {
    @Option(
            names = {"-n", "--ranks"},
            paramLabel = "RANKS",
            converter = Converters.Positive.class,
            description = "How many ranks. Default: one for each node.")
    private @Nullable Integer ranks;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "How many nodes to emulate. Default: 2.")
    private int nodes = 2;

    @Mixin
    private ServerOptions serverOptions = new ServerOptions();

    @Option(
            names = "--sizes",
            paramLabel = "SIZE",
            split = ",",
            defaultValue = "1KiB,64KiB,1MiB,4MiB,16MiB",
            converter = Converters.Size.class,
            description = "The block sizes: what one rank sends to one other. Default: ${DEFAULT-VALUE}.")
    private List<Long> blockSizes = List.of();

    @Option(
            names = "--samples",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "How often to take each measurement, after warm-up. Default: 15.")
    private int samples = 15;

    @Override
    public void run() {
        Cluster cluster = new Cluster(ranks != null ? ranks : nodes, nodes, null, true);
        new Benchmark(cluster, serverOptions.resolve(), blockSizes, samples).run(System.out);
    }
}
