package dev.bluejay.cli.bench;

import dev.bluejay.cli.bench.Sample.Metric;
import dev.bluejay.cli.launch.Cluster;
import dev.bluejay.cli.launch.Installation;
import dev.bluejay.cli.launch.LaunchException;
import dev.bluejay.cli.launch.Mode;
import dev.bluejay.cli.launch.Program;
import dev.bluejay.cli.launch.Run;
import dev.bluejay.cli.launch.ServerSetup;
import dev.bluejay.cli.units.ByteSize;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;

/** Starts the ranks that measure, and prints what they found. */
public record Benchmark(Cluster cluster, ServerSetup servers, List<Long> blockSizes, int samples) {
    private static final String ROW = "%9s  %-8s %12s %11s %8s %9s%n";

    public void run(PrintStream out) {
        for (long blockBytes : blockSizes) {
            if (blockBytes < 1 || blockBytes > Integer.MAX_VALUE / cluster.ranks()) {
                throw new LaunchException("cannot measure blocks of " + ByteSize.format(blockBytes)
                        + ": a rank's buffer must hold from 1 byte to under 2 GiB");
            }
        }
        out.println(cluster.describe() + ", " + servers.describe());
        List<Sample> taken = takeSamples();
        out.printf("Medians of %d, data verified. The DPUs are emulated.%n%n", samples);
        out.printf(ROW, "block", "", "pure time", "pure ratio", "overlap", "speed-up");
        for (long blockBytes : blockSizes) {
            for (Contender contender : Contender.values()) {
                printRow(
                        out,
                        taken.stream()
                                .filter(sample -> sample.blockBytes() == blockBytes)
                                .toList(),
                        contender);
            }
        }
    }

    private List<Sample> takeSamples() {
        List<String> command = new ArrayList<>(List.of(
                "java",
                "-XX:+UseSerialGC",
                "-cp",
                Installation.jar("bluejay-cli").toString(),
                JavaRank.class.getName(),
                "" + samples));
        blockSizes.forEach(blockBytes -> command.add(blockBytes.toString()));
        List<Sample> taken = new ArrayList<>();
        Run.Outcome outcome = Run.execute(
                cluster,
                servers,
                Mode.ALWAYS,
                Program.find(command, "mpirun", false),
                line -> Sample.parse(line).ifPresentOrElse(taken::add, () -> System.err.println(line)));
        if (outcome.status() != 0 || outcome.summary().offloaded() == 0) {
            throw new LaunchException(
                    "the benchmark failed with status " + outcome.status() + ", and " + outcome.summary());
        }
        return taken;
    }

    private static void printRow(PrintStream out, List<Sample> ofSize, Contender contender) {
        double pureNs = median(ofSize, contender, Metric.PURE);
        double overlap = Math.clamp(100 - 100 * median(ofSize, contender, Metric.EXPOSED) / pureNs, 0, 100);
        out.printf(
                ROW,
                contender == Contender.OPEN_MPI
                        ? ByteSize.format(ofSize.getFirst().blockBytes())
                        : "",
                contender.label(),
                String.format("%.1f us", pureNs / 1e3),
                String.format("%.2f", pureNs / median(ofSize, Contender.OPEN_MPI, Metric.PURE)),
                String.format("%.0f%%", overlap),
                String.format(
                        "%.2f",
                        median(ofSize, Contender.OPEN_MPI, Metric.WITH_FIXED_WORK)
                                / median(ofSize, contender, Metric.WITH_FIXED_WORK)));
    }

    private static double median(List<Sample> ofSize, Contender contender, Metric metric) {
        long[] sorted = ofSize.stream()
                .filter(sample -> sample.contender() == contender && sample.metric() == metric)
                .mapToLong(Sample::valueNs)
                .sorted()
                .toArray();
        return sorted[sorted.length / 2];
    }
}
