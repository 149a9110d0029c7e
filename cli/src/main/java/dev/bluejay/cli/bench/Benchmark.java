package dev.bluejay.cli.bench;

import dev.bluejay.cli.bench.Sample.Metric;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Run;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.run.Summary;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.units.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Starts the ranks that measure, and collects what they find. */
public final class Benchmark {
    private static final String WARM_UP = "warm-up ";
    private static final int EAGER_BYTES = 260 << 10;

    private final Cluster cluster;
    private final ServerSetup servers;
    private final Mode mode;
    private final BenchSettings settings;
    private final Samples samples = new Samples();
    private final Progress progress = Progress.onStandardError();
    private long warmUpCalls;

    public Benchmark(Cluster cluster, ServerSetup servers, Mode mode, BenchSettings settings) {
        for (long blockBytes : settings.blockSizes()) {
            if (blockBytes < 1 || blockBytes > Integer.MAX_VALUE / cluster.ranks()) {
                throw new LaunchException("cannot measure blocks of " + ByteSize.format(blockBytes)
                        + ": a rank's buffer must hold from 1 byte to under 2 GiB");
            }
        }
        if (settings.oneLane() && servers.transport().lanes() == 1) {
            throw new LaunchException("--compare-lanes needs several lanes; give --lanes or --host-links");
        }
        this.cluster = cluster;
        this.servers = servers;
        this.mode = mode;
        this.settings = settings;
    }

    public Report run() {
        try (progress) {
            // Each part has a run of its own, since Open MPI's best settings differ between them.
            measure(sizesWhere(bytes -> bytes <= EAGER_BYTES), false, 1);
            measure(sizesWhere(bytes -> bytes > EAGER_BYTES), settings.application(), 2);
        }
        return new Report(
                servers.transport().provider(),
                cluster.describe() + servers.transport().describeLanes(),
                cluster.emulatedDpuCores().isPresent(),
                mode.label(),
                settings.blocking() ? "MPI_Alltoall" : "MPI_Ialltoall",
                warmUpCalls,
                samples.rows());
    }

    private List<Long> sizesWhere(Predicate<Long> condition) {
        return settings.blockSizes().stream().filter(condition).toList();
    }

    private void measure(List<Long> sizes, boolean application, int socketsPerPeer) {
        if (!sizes.isEmpty() || application) {
            progress.show("Starting and warming up");
            execute(withBestSettings(nativeRanks(sizes, application), socketsPerPeer), servers, this::onSample);
        }
        if (!sizes.isEmpty() && settings.oneLane()) {
            progress.show("Measuring again with one lane");
            execute(
                    withBestSettings(nativeRanks(sizes, false), socketsPerPeer),
                    servers.withLanes(1),
                    this::onOneLaneSample);
        }
        if (!sizes.isEmpty() && settings.javaClient()) {
            progress.show("Starting and warming up the Java client");
            noteJavaOffload(
                    sizes, execute(withBestSettings(javaRanks(sizes), socketsPerPeer), servers, this::onSample));
        }
    }

    private Program nativeRanks(List<Long> sizes, boolean application) {
        // On real hosts no cores stand for a DPU's, and the progress thread may take whichever is idle.
        String progressCores = cluster.emulatedDpuCores().orElse("any");
        List<String> command = new ArrayList<>(List.of("" + settings.samples(), progressCores, clock()));
        sizes.forEach(bytes -> command.add((settings.blocking() ? "alltoall=" : "ialltoall=") + bytes));
        if (application) {
            command.add("transpose");
        }
        return Program.bench(command, cluster.hostSoftware());
    }

    /** They take as many samples as the native ranks did. */
    private Program javaRanks(List<Long> sizes) {
        List<String> command = new ArrayList<>(List.of(
                "java",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                cluster.hostSoftware().installation().jar("bluejay-cli").toString(),
                JavaRank.class.getName(),
                clock()));
        for (long bytes : sizes) {
            command.add("" + bytes);
            command.add("" + samples.count(Workload.ALLTOALL, bytes, Variant.OPEN_MPI));
        }
        return Program.find(command, cluster.hostSoftware(), false);
    }

    private String clock() {
        return cluster.emulatedDpuCores().isPresent() ? Timing.SHARED_CLOCK : "own-clocks";
    }

    /** The Java client has no counter to read between calls, but it offloads all of a run's calls or none. */
    private void noteJavaOffload(List<Long> sizes, Summary summary) {
        long calls = Math.min(1, summary.offloaded());
        for (long bytes : sizes) {
            samples.add(new Sample(Workload.ALLTOALL, bytes, Variant.BLUEJAY_JAVA, Metric.OFFLOADED_CALLS, calls));
        }
    }

    private Summary execute(Program ranks, ServerSetup setup, Consumer<Sample> taker) {
        Run.Outcome outcome = Run.execute(cluster, setup, mode, ranks, line -> onLine(line, taker));
        if (outcome.status() != 0) {
            throw new LaunchException("the benchmark's run failed with status " + outcome.status()
                    + outcome.failure().map(failure -> "; " + failure).orElse(""));
        }
        return outcome.summary();
    }

    /**
     * With Open MPI's defaults over TCP, the go-ahead for a large message waits behind the peer's own data, so that the
     * two directions take turns. So middling messages are sent unasked, as the servers' are, and larger ones get a
     * second socket. Only they do, since more sockets slow small messages.
     */
    private static Program withBestSettings(Program ranks, int socketsPerPeer) {
        Program tuned = ranks.withDefault("OMPI_MCA_btl_tcp_links", Integer.toString(socketsPerPeer));
        for (String limit : List.of("eager_limit", "rndv_eager_limit", "max_send_size")) {
            tuned = tuned.withDefault("OMPI_MCA_btl_tcp_" + limit, Integer.toString(EAGER_BYTES));
        }
        return tuned;
    }

    private void onLine(String line, Consumer<Sample> taker) {
        if (line.startsWith(WARM_UP)) {
            warmUpCalls = Long.parseLong(line.substring(WARM_UP.length()));
        } else {
            Sample.parse(line).ifPresentOrElse(taker, () -> progress.say(line));
        }
    }

    private void onSample(Sample sample) {
        samples.add(sample);
        if (sample.metric() == Metric.PURE
                && sample.variant() == sample.variant().baseline()) {
            int count = samples.count(sample.workload(), sample.blockBytes(), sample.variant());
            progress.show("Measuring " + describe(sample) + ": sample " + count);
        }
    }

    /** That run calibrates its work anew, so only its pure time can be compared. */
    private void onOneLaneSample(Sample sample) {
        if (sample.variant() == Variant.BLUEJAY
                && (sample.metric() == Metric.PURE || sample.metric() == Metric.OFFLOADED_CALLS)) {
            samples.add(new Sample(
                    sample.workload(), sample.blockBytes(), Variant.BLUEJAY_ONE_LANE, sample.metric(), sample.value()));
        }
    }

    private String describe(Sample sample) {
        if (sample.workload() == Workload.TRANSPOSE) {
            return "the transpose";
        }
        List<Long> sizes = settings.blockSizes();
        return ByteSize.format(sample.blockBytes()) + " blocks"
                + (sample.variant() == Variant.OPEN_MPI_JAVA ? " in Java" : "")
                + ", size " + (sizes.indexOf(sample.blockBytes()) + 1) + " of " + sizes.size();
    }
}
