package dev.bluejay.cli;

import dev.bluejay.cli.bench.BenchSettings;
import dev.bluejay.cli.bench.Benchmark;
import dev.bluejay.cli.bench.CallForm;
import dev.bluejay.cli.bench.Format;
import dev.bluejay.cli.bench.Habit;
import dev.bluejay.cli.bench.Report;
import dev.bluejay.cli.bench.Sweep;
import dev.bluejay.cli.bench.SweepFormat;
import dev.bluejay.cli.bench.SweepReport;
import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.output.Outputs;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Collective;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Route;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "bench",
        description = "Measures an offloaded collective beside MPI's own and a progress thread, and verifies the data.",
        footer = {
            "  bluejay bench -n 4 --nodes 2 --link 4gbit --sizes 64KiB,4MiB",
            "  bluejay bench --collective broadcast --nodes 4 --link 4gbit --sizes 4MiB",
            "  bluejay bench --sweep --link 4gbit --habits waits,overlaps --seconds 2",
            "  bluejay bench --hostfile hosts --dpufile dpus"
        })
final class BenchCommand implements Runnable {
    private static final List<Long> SIZES = List.of(1L << 10, 64L << 10, 1L << 20, 4L << 20, 16L << 20);
    private static final List<Long> SWEEP_SIZES = List.of(8L, 1L << 10, 64L << 10, 1L << 20, 16L << 20);

    /** With mode off there would be nothing to compare. */
    private enum MeasuredMode {
        AUTO,
        ALWAYS
    }

    @Option(
            names = {"-n", "--ranks"},
            paramLabel = "RANKS",
            converter = Converters.Positive.class,
            description = "How many ranks. Default: one for each node.")
    private @Nullable Integer ranks;

    @Mixin
    private PlacementOptions placement = new PlacementOptions();

    @Option(
            names = "--mode",
            paramLabel = "M",
            description = "Bluejay's mode: always, or auto to see what that gains or costs. Default: always.")
    private MeasuredMode mode = MeasuredMode.ALWAYS;

    @Option(
            names = "--route",
            paramLabel = "R",
            description = "Measure only this route: auto, staged or direct. Default: $BLUEJAY_ROUTE; or auto, and where"
                    + " that takes direct, also the route that it does not take.")
    private @Nullable Route route;

    @Mixin
    private ServerOptions serverOptions = new ServerOptions();

    @Option(
            names = "--sizes",
            paramLabel = "SIZE",
            split = ",",
            converter = Converters.Size.class,
            description = "The block sizes: what one rank sends to one other. Default: 1KiB,64KiB,1MiB,4MiB,16MiB;"
                    + " with --sweep, 8,1KiB,64KiB,1MiB,16MiB.")
    private @Nullable List<Long> blockSizes;

    @Option(
            names = "--samples",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "How often to take each measurement. Default: from 7 to 200, more for quick ones.")
    private int samples;

    @Option(
            names = "--collective",
            paramLabel = "C",
            description =
                    "alltoall, broadcast or allgather. Only alltoall has the Java client and the application case. Default: alltoall.")
    private Collective collective = Collective.ALLTOALL;

    @Option(
            names = "--persistent",
            description = "Also measure a persistent request, against Bluejay's non-blocking call, and its MPI_Start.")
    private boolean persistent;

    @Option(names = "--blocking", description = "Measure only the pure time of the blocking MPI_Alltoall.")
    private boolean blocking;

    @Option(names = "--no-java", description = "Leave out the Java client.")
    private boolean noJava;

    @Option(names = "--no-app", description = "Leave out the application case, a pipelined transpose.")
    private boolean noApp;

    @Option(
            names = "--late-rank",
            description = "Also measure calls that one rank posts an exchange's time late, with no work to overlap.")
    private boolean lateRank;

    @Option(
            names = "--compare-lanes",
            description = "Also measure Bluejay's pure time with one lane, as a ratio to that with all of --lanes.")
    private boolean compareLanes;

    @Option(
            names = "--sweep",
            description = "Instead, measure what mode auto gains or costs, in loops of calls with various habits.")
    private boolean sweep;

    @Option(
            names = "--habits",
            paramLabel = "HABIT",
            split = ",",
            description =
                    "The sweep's habits: waits, overlaps, blocks, v_waits, v_overlaps or late_rank. Default: all.")
    private List<Habit> habits = List.of(Habit.values());

    @Option(
            names = "--seconds",
            paramLabel = "SECONDS",
            description =
                    "How long each of the sweep's loops lasts. A case takes at least four times that. Default: 5.")
    private Duration loop = Duration.ofSeconds(5);

    @Option(
            names = "--slices",
            paramLabel = "N",
            converter = Converters.Positive.class,
            description = "In how many slices such a loop alternates with MPI's own. Default: 20.")
    private int slices = 20;

    @Option(names = "--no-always", description = "Leave out the sweep's comparison with mode always.")
    private boolean noAlways;

    @Option(
            names = "--json",
            paramLabel = "FILE",
            description = "Also write JSON. For any form, - is standard output, in place of the table.")
    private @Nullable Path json;

    @Option(names = "--csv", paramLabel = "FILE", description = "Also write CSV.")
    private @Nullable Path csv;

    @Option(names = "--plot", paramLabel = "FILE", description = "Also write an SVG chart.")
    private @Nullable Path plot;

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public void run() {
        if (sweep) {
            refuse(
                    "does not go with --sweep",
                    "--mode",
                    "--samples",
                    "--collective",
                    "--persistent",
                    "--blocking",
                    "--late-rank",
                    "--compare-lanes",
                    "--plot");
            sweep();
        } else {
            refuse("needs --sweep", "--habits", "--seconds", "--slices", "--no-always");
            if (persistent) {
                refuse("does not go with --persistent", "--blocking");
            }
            if (collective != Collective.ALLTOALL) {
                refuse(
                        "does not go with --collective " + collective.label()
                                + ", whose blocking call is never offloaded",
                        "--blocking");
            }
            compare();
        }
    }

    private void refuse(String reason, String... options) {
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        for (String option : options) {
            if (command.getParseResult().hasMatchedOption(option)) {
                throw new ParameterException(command, option + " " + reason);
            }
        }
    }

    private List<Long> sizesOr(List<Long> defaults) {
        return blockSizes == null
                ? defaults
                : blockSizes.stream().sorted().distinct().toList();
    }

    private CallForm form() {
        if (blocking) {
            return CallForm.BLOCKING;
        }
        return persistent ? CallForm.PERSISTENT : CallForm.NONBLOCKING;
    }

    private void sweep() {
        Outputs<SweepReport> outputs = new Outputs<>(SweepFormat.TABLE);
        Optional.ofNullable(json).ifPresent(file -> outputs.add(SweepFormat.JSON, file));
        Optional.ofNullable(csv).ifPresent(file -> outputs.add(SweepFormat.CSV, file));
        Cluster cluster = placement.cluster(ranks, true, Launcher::onPath);
        Sweep.Settings settings = new Sweep.Settings(
                habits.stream().distinct().toList(),
                sizesOr(SWEEP_SIZES),
                loop,
                slices,
                !noAlways,
                route != null ? route : Route.fromEnvironment());
        // Without servers there is nothing to measure, so they are set up as for the mode that insists on them.
        outputs.write(new Sweep(cluster, serverOptions.setUp(cluster, Mode.ALWAYS), settings).run(), System.out);
    }

    private void compare() {
        Outputs<Report> outputs = new Outputs<>(Format.TABLE);
        Optional.ofNullable(json).ifPresent(file -> outputs.add(Format.JSON, file));
        Optional.ofNullable(csv).ifPresent(file -> outputs.add(Format.CSV, file));
        Optional.ofNullable(plot).ifPresent(file -> outputs.add(Format.PLOT, file));
        Cluster cluster = placement.cluster(ranks, true, Launcher::onPath);
        boolean isIalltoall = collective == Collective.ALLTOALL && !blocking;
        BenchSettings settings = new BenchSettings(
                sizesOr(SIZES),
                samples,
                collective,
                form(),
                isIalltoall
                        && !noJava
                        && Installation.mpiJar().isPresent()
                        && cluster.hostSoftware().dialect().equals(Dialect.OPEN_MPI),
                isIalltoall && !noApp,
                lateRank,
                compareLanes,
                route != null ? route : Route.fromEnvironment(),
                route == null && Route.fromEnvironment() == Route.AUTO);
        Mode offload = Mode.valueOf(mode.name());
        Benchmark benchmark = new Benchmark(cluster, serverOptions.setUp(cluster, offload), offload, settings);
        outputs.write(benchmark.run(), System.out);
    }
}
