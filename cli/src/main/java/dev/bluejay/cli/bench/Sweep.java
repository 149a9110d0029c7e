package dev.bluejay.cli.bench;

import dev.bluejay.cli.bench.Loop.Case;
import dev.bluejay.cli.bench.Loop.Stage;
import dev.bluejay.cli.run.Cluster;
import dev.bluejay.cli.run.Mode;
import dev.bluejay.cli.run.Program;
import dev.bluejay.cli.run.Route;
import dev.bluejay.cli.run.ServerSetup;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.units.ByteSize;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Measures what mode auto gains or costs, for each habit and block size. */
public final class Sweep {
    /**
     * What to measure.
     *
     * @param always whether to measure that mode too
     */
    public record Settings(
            List<Habit> habits, List<Long> blockSizes, Duration loop, int slices, boolean always, Route route) {}

    private record Key(Mode mode, Case subject, Stage stage) {}

    private final Cluster cluster;
    private final ServerSetup servers;
    private final Settings settings;
    private final Launches launches;
    private final Progress progress = new Progress();
    private final Map<Key, Loop> loops = new HashMap<>();
    private final List<WaitCost> waitCosts = new ArrayList<>();

    public Sweep(Cluster cluster, ServerSetup servers, Settings settings) {
        Launches.checkSizes(settings.blockSizes(), cluster.ranks());
        this.cluster = cluster;
        this.servers = servers;
        this.settings = settings;
        launches = new Launches(cluster);
    }

    public SweepReport run() {
        List<Case> cases = settings.habits().stream()
                .flatMap(habit -> settings.blockSizes().stream().map(bytes -> new Case(habit, bytes)))
                .toList();
        try (progress) {
            measure(
                    cases.stream()
                            .filter(subject -> subject.blockBytes() <= Launches.EAGER_BYTES)
                            .toList(),
                    1);
            measure(
                    cases.stream()
                            .filter(subject -> subject.blockBytes() > Launches.EAGER_BYTES)
                            .toList(),
                    2);
        }
        return new SweepReport(
                servers.transport().provider(),
                cluster.describe() + servers.transport().describeLanes(),
                Report.dpus(cluster.isEmulated()),
                launches.mpi(),
                settings.loop().toSeconds(),
                settings.slices(),
                cases.stream().map(this::row).toList(),
                waitCosts);
    }

    private void measure(List<Case> cases, int socketsPerPeer) {
        if (cases.isEmpty()) {
            return;
        }
        waitCosts.clear();
        launch(Mode.AUTO, cases, socketsPerPeer);
        if (settings.always()) {
            launch(Mode.ALWAYS, cases, socketsPerPeer);
        }
    }

    /** Mode always gets the very work that was found for auto, so that their gains can be compared. */
    private void launch(Mode mode, List<Case> cases, int socketsPerPeer) {
        progress.show("Starting in mode " + mode.label());
        List<String> command = new ArrayList<>(List.of(
                "sweep", mode.label(), "" + settings.loop().toSeconds(), "" + settings.slices(), launches.clock()));
        for (Case subject : cases) {
            long filler = mode == Mode.AUTO
                    ? 0
                    : loop(Mode.AUTO, subject, Stage.SETTLED).filler();
            command.addAll(List.of(subject.habit().name(), "" + subject.blockBytes(), "" + filler));
        }
        Program ranks = Program.bench(command, cluster.hostSoftware()).on(settings.route());
        launches.execute(ranks, socketsPerPeer, servers, mode, line -> onLine(mode, line));
    }

    private void onLine(Mode mode, String line) {
        Optional<Loop> loop = Loop.parse(line);
        if (loop.isPresent()) {
            loops.put(new Key(mode, loop.get().subject(), loop.get().stage()), loop.get());
            progress.show("Measured " + describe(mode, loop.get().subject()));
        } else if (!line.startsWith(Launches.WARM_UP)) {
            WaitCost.parse(line).ifPresentOrElse(waitCosts::add, () -> progress.say(line));
        }
    }

    private SweepRow row(Case subject) {
        return SweepRow.of(
                loop(Mode.AUTO, subject, Stage.WHOLE),
                loop(Mode.AUTO, subject, Stage.LEARNED),
                loop(Mode.AUTO, subject, Stage.SETTLED),
                settings.always() ? loop(Mode.ALWAYS, subject, Stage.SETTLED) : null);
    }

    private Loop loop(Mode mode, Case subject, Stage stage) {
        return Optional.ofNullable(loops.get(new Key(mode, subject, stage)))
                .orElseThrow(() -> new LaunchException("the ranks reported nothing on " + describe(mode, subject)));
    }

    private static String describe(Mode mode, Case subject) {
        return subject.habit().key() + " with " + ByteSize.format(subject.blockBytes()) + " blocks in mode "
                + mode.label();
    }
}
