package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.Scenario.Mishap;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a scenario to its end: every rank gone, and every server stopped. Each step gives one actor a turn. */
final class Cluster {
    /** A server's thread, its NIC, or a host. */
    private record Actor(Runnable turn, Lag lag) {}

    /** Rounds with no event, after which the actors take turns in order and nothing lags. */
    private static final int PATIENT_ROUNDS = 3;

    /** Rounds with no event, after which none can come unless time passes or a host wakes. */
    private static final int STANDSTILL_ROUNDS = PATIENT_ROUNDS + 20;

    /** Longer than any deadline of a server's. */
    private static final long LONG_WAIT_NS = TimeUnit.MINUTES.toNanos(2);

    private static final int LONG_WAITS_IN_A_HANG = 3;

    /** Far above what the largest call takes. It catches engines that keep busy and get nowhere. */
    private static final long MOST_STEPS_WITHOUT_SUCCESS = 20_000_000;

    private final Dice dice;
    private final Trace trace = new Trace();
    private final Baton baton = new Baton(this::step);
    private final FakeMpi mpi;
    private final Oracle oracle;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Host> hosts = new ArrayList<>();
    private final List<Actor> actors = new ArrayList<>();
    private final List<Saboteur> saboteurs = new ArrayList<>();
    private final int tickNs;

    private long nowNs;
    private long steps;
    private long seenEvents;
    private int quietSteps;
    private int longWaits;
    private long seenSuccesses;
    private long lastSuccessStep;

    private Cluster(Scenario scenario, Dice dice, Arena arena) {
        this.dice = dice;
        tickNs = dice.pick(List.of(100, 10_000, 200_000));
        // The real clock starts anywhere, below zero too.
        nowNs = (long) dice.between(-1, 1) << 60;
        mpi = new FakeMpi(scenario.servers(), dice);
        oracle = new Oracle(scenario.calls().size(), trace);
        for (int bytes : scenario.stagingBytes()) {
            Node node = new Node(nodes.size(), arena.allocate(bytes, 4096), mpi, baton, dice, trace);
            nodes.add(node);
            actors.add(new Actor(() -> node.step(nowNs), dice.lag()));
            actors.add(new Actor(node.transport()::advanceLanes, dice.lag()));
        }
        for (int server : scenario.serverByRank()) {
            Host host = new Host(hosts.size(), scenario, nodes.get(server).transport(), oracle, trace);
            hosts.add(host);
            actors.add(new Actor(host::step, dice.lag()));
        }
        for (Mishap mishap : scenario.mishaps()) {
            saboteurs.add(new Saboteur(mishap, hosts.get(mishap.rank()), this::stopRun, trace));
        }
    }

    /** Returns what happened, or throws with the seed and the cluster's last state. */
    static Trace run(long seed, Function<Dice, Scenario> author) throws InterruptedException {
        Dice dice = new Dice(seed);
        Scenario scenario = author.apply(dice);
        try (Arena arena = Arena.ofShared()) {
            Cluster cluster = new Cluster(scenario, dice, arena);
            try {
                cluster.baton.run();
            } catch (ExecutionException e) {
                throw new AssertionError(
                        "seed " + seed + ": " + e.getCause() + "\nscenario: " + scenario + "\n" + cluster,
                        e.getCause());
            }
            return cluster.trace;
        }
    }

    @Override
    public String toString() {
        return Stream.concat(nodes.stream(), hosts.stream())
                .map(Object::toString)
                .collect(Collectors.joining("\n  ", "at step " + steps + ":\n  ", ""));
    }

    private boolean step() {
        watchProgress();
        if (quietSteps > STANDSTILL_ROUNDS * actors.size()) {
            if (nodes.stream().allMatch(Node::hasExited) && hosts.stream().allMatch(Host::isGone)) {
                mpi.checkNoRoundIsAwaited();
                return false;
            }
            breakStandstill();
        }
        steps++;
        nowNs += tickNs;
        boolean hurried = quietSteps > PATIENT_ROUNDS * actors.size();
        dice.setHurried(hurried);
        saboteurs.forEach(Saboteur::step);
        Actor actor = hurried ? actors.get((int) (steps % actors.size())) : dice.pick(actors);
        if (!actor.lag().holds()) {
            actor.turn().run();
        }
        return true;
    }

    private void watchProgress() {
        quietSteps++;
        if (trace.total() != seenEvents) {
            seenEvents = trace.total();
            quietSteps = 0;
            longWaits = 0;
        }
        if (trace.count(Event.SUCCEEDED) != seenSuccesses) {
            seenSuccesses = trace.count(Event.SUCCEEDED);
            lastSuccessStep = steps;
        }
        if (steps - lastSuccessStep > MOST_STEPS_WITHOUT_SUCCESS) {
            throw new Violation("the cluster keeps busy, but gets nowhere");
        }
    }

    private void breakStandstill() {
        quietSteps = 0;
        hosts.forEach(Host::checkArrivals);
        // Checking is no progress.
        seenEvents = trace.total();
        List<Host> computing = hosts.stream().filter(Host::isComputing).toList();
        if (!computing.isEmpty() && (longWaits > 0 || !dice.oneIn(3))) {
            dice.pick(computing).wake();
        } else if (longWaits++ < LONG_WAITS_IN_A_HANG) {
            nowNs += LONG_WAIT_NS;
        } else {
            throw new Violation("the cluster hangs");
        }
    }

    private void stopRun() {
        oracle.onStopRequested();
        nodes.getFirst().requestStop();
    }
}
