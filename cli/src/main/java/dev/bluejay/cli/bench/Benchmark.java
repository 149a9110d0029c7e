package dev.bluejay.cli.bench;

import static dev.bluejay.cli.bench.Launches.EAGER_BYTES;
import static dev.bluejay.cli.bench.Launches.WARM_UP;

import dev.bluejay.cli.bench.Sample.Metric;
import dev.bluejay.cli.bench.Sample.Series;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Collective;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Route;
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
    private final Cluster cluster;
    private final ServerSetup servers;
    private final Mode mode;
    private final BenchSettings settings;
    private final Samples samples = new Samples();
    private final Progress progress = new Progress();
    private final Launches launches;
    private long warmUpCalls;

    public Benchmark(Cluster cluster, ServerSetup servers, Mode mode, BenchSettings settings) {
        Launches.checkSizes(settings.blockSizes(), settings.collective() == Collective.BROADCAST ? 1 : cluster.ranks());
        if (settings.oneLane() && servers.transport().lanes() == 1) {
            throw new LaunchException("--compare-lanes needs several lanes; give --lanes or --host-links");
        }
        if (settings.lateRank() && settings.form() == CallForm.BLOCKING) {
            throw new LaunchException("--late-rank measures non-blocking calls; leave out --blocking");
        }
        this.cluster = cluster;
        this.servers = servers;
        this.mode = mode;
        this.settings = settings;
        launches = new Launches(cluster);
    }

    public Report run() {
        try (progress) {
            // Each part has a run of its own, since Open MPI's best settings differ between them.
            measure(sizesWhere(bytes -> bytes <= EAGER_BYTES), false, 1);
            measure(sizesWhere(bytes -> bytes > EAGER_BYTES), settings.application(), 2);
            if (settings.otherRoute() && !sizesOn(Route.DIRECT, _ -> true).isEmpty()) {
                measureOtherRoute(bytes -> bytes <= EAGER_BYTES, 1);
                measureOtherRoute(bytes -> bytes > EAGER_BYTES, 2);
            }
        }
        return new Report(
                servers.transport().provider(),
                cluster.describe() + servers.transport().describeLanes(),
                cluster.isEmulated(),
                launches.mpi(),
                mode.label(),
                settings.form() == CallForm.BLOCKING
                        ? "MPI_Alltoall"
                        : settings.collective().nonblockingCall(),
                warmUpCalls,
                samples.rows());
    }

    private List<Long> sizesWhere(Predicate<Long> condition) {
        return settings.blockSizes().stream().filter(condition).toList();
    }

    private List<Long> sizesOn(Route route, Predicate<Long> condition) {
        return sizesWhere(condition.and(bytes -> samples.routeOf(nativeSeries(bytes)) == route));
    }

    private Series nativeSeries(long blockBytes) {
        return new Series(Workload.oneCallOf(settings.collective()), blockBytes, Variant.BLUEJAY, Metric.PURE);
    }

    private void measureOtherRoute(Predicate<Long> condition, int socketsPerPeer) {
        for (Route route : List.of(Route.STAGED, Route.DIRECT)) {
            List<Long> sizes = sizesOn(route == Route.STAGED ? Route.DIRECT : Route.STAGED, condition);
            Variant variant = route == Route.STAGED ? Variant.BLUEJAY_STAGED : Variant.BLUEJAY_DIRECT;
            if (!sizes.isEmpty()) {
                progress.show("Measuring again on the " + route.label() + " route");
                Program ranks = nativeRanks(sizes, settings.lateRank(), false).on(route);
                execute(ranks, socketsPerPeer, servers, sample -> onOtherRouteSample(sample, variant));
            }
        }
    }

    private void measure(List<Long> sizes, boolean application, int socketsPerPeer) {
        if (!sizes.isEmpty() || application) {
            progress.show("Starting and warming up");
            execute(nativeRanks(sizes, settings.lateRank(), application), socketsPerPeer, servers, this::onSample);
        }
        if (!sizes.isEmpty() && settings.oneLane()) {
            progress.show("Measuring again with one lane");
            execute(nativeRanks(sizes, false, false), socketsPerPeer, servers.withLanes(1), this::onOneLaneSample);
        }
        if (!sizes.isEmpty() && settings.javaClient()) {
            progress.show("Starting and warming up the Java client");
            Summary summary = execute(javaRanks(sizes), socketsPerPeer, servers, this::onSample);
            // The Java client has no counter to read between calls, but it offloads all of a run's calls or none.
            for (long bytes : sizes) {
                Series calls = new Series(Workload.ALLTOALL, bytes, Variant.BLUEJAY_JAVA, Metric.OFFLOADED_CALLS);
                samples.add(calls, Math.min(1, summary.alltoalls().offloaded()));
                boolean direct =
                        summary.alltoalls().direct() > 0 && samples.routeOf(nativeSeries(bytes)) == Route.DIRECT;
                samples.add(calls.with(Metric.DIRECT_CALLS), direct ? 1 : 0);
            }
        }
    }

    private Program nativeRanks(List<Long> sizes, boolean lateRank, boolean application) {
        // On real hosts no cores stand for a DPU's, and the progress thread may take whichever is idle.
        String progressCores = cluster.emulatedDpuCores().orElse("any");
        List<String> command = new ArrayList<>(List.of(
                "" + settings.samples(),
                progressCores,
                launches.clock(),
                settings.collective().name(),
                settings.form().name()));
        sizes.forEach(bytes -> command.add("call=" + bytes));
        if (lateRank) {
            sizes.forEach(bytes -> command.add("late-rank=" + bytes));
        }
        if (application) {
            command.add("transpose");
        }
        return Program.bench(command, cluster.hostSoftware()).on(settings.route());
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
                launches.clock()));
        for (long bytes : sizes) {
            command.add("" + bytes);
            command.add("" + samples.count(new Series(Workload.ALLTOALL, bytes, Variant.OPEN_MPI, Metric.PURE)));
        }
        return Program.find(command, cluster.hostSoftware(), false).on(settings.route());
    }

    private Summary execute(Program ranks, int socketsPerPeer, ServerSetup setup, Consumer<Sample> taker) {
        return launches.execute(ranks, socketsPerPeer, setup, mode, line -> onLine(line, taker));
    }

    private void onLine(String line, Consumer<Sample> taker) {
        if (line.startsWith(WARM_UP)) {
            warmUpCalls = Long.parseLong(line.substring(WARM_UP.length()));
        } else {
            Sample.parse(line).ifPresentOrElse(taker, () -> progress.say(line));
        }
    }

    private void onSample(Sample sample) {
        Series series = sample.series();
        samples.add(series, sample.value());
        if (series.metric() == Metric.PURE
                && series.variant() == series.variant().baselines().getFirst()) {
            progress.show("Measuring " + describe(series) + ": sample " + samples.count(series));
        }
    }

    /** That run calibrates its work anew, so only its pure time can be compared. */
    private void onOneLaneSample(Sample sample) {
        Series series = sample.series();
        if (series.variant() == Variant.BLUEJAY
                && List.of(Metric.PURE, Metric.OFFLOADED_CALLS, Metric.DIRECT_CALLS)
                        .contains(series.metric())) {
            samples.add(series.with(Variant.BLUEJAY_ONE_LANE), sample.value());
        }
    }

    private void onOtherRouteSample(Sample sample, Variant variant) {
        Series series = sample.series();
        switch (series.variant()) {
            case BLUEJAY -> samples.add(series.with(variant), sample.value());
            case OPEN_MPI -> samples.add(series.with(Variant.OPEN_MPI_AGAIN), sample.value());
            case OPEN_MPI_CHAIN -> samples.add(series.with(Variant.OPEN_MPI_CHAIN_AGAIN), sample.value());
            default -> {}
        }
    }

    private String describe(Series series) {
        if (series.workload() == Workload.TRANSPOSE) {
            return "the transpose";
        }
        List<Long> sizes = settings.blockSizes();
        return ByteSize.format(series.blockBytes()) + " blocks"
                + (series.variant() == Variant.OPEN_MPI_JAVA ? " in Java" : "")
                + ", size " + (sizes.indexOf(series.blockBytes()) + 1) + " of " + sizes.size();
    }
}
