package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.Scenario.Dpu;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a scenario to its end: every rank gone, and every server stopped. Each step gives one actor a turn, and a round
 * is as many steps as there are actors. Time creeps while anything happens, and passes in naps at a standstill.
 */
final class Cluster {
    /** Lets a test supply the staging, and look at the servers while they run. */
    interface Observer {
        /** Each server's staging starts at a fixed place within a piece, or else a seed would not replay. */
        default MemorySegment allocateStaging(Dpu dpu, Arena arena) {
            long offset = dpu.pieceBytes() / 2;
            return arena.allocate(offset + dpu.stagingBytes(), Math.max(4096, dpu.pieceBytes()))
                    .asSlice(offset);
        }

        default void onStarted(Node node) {}

        default void onStandstill(List<Node> nodes) {}
    }

    /** A server's thread, its NIC, or a host. */
    private record Actor(Runnable turn, Lag lag) {}

    /** Rounds with no event, after which the actors take turns in order and nothing lags. */
    private static final int PATIENT_ROUNDS = 3;

    /** Rounds with no event, after which none can come unless time passes or a host wakes. */
    private static final int STANDSTILL_ROUNDS = PATIENT_ROUNDS + 6;

    /** At the longest, the worst of lags still ends well within a server's deadlines. */
    private static final List<Integer> ROUND_NS = List.of(2_000, 50_000, 500_000);

    /** Heartbeats go on through a standstill, so time cannot leap by more than their period. */
    private static final long NAP_NS = Duration.ofSeconds(1).toNanos();

    /** Enough for a ping and its answer. */
    private static final int ROUNDS_PER_NAP = 2;

    /** Longer than any deadline of a server's. */
    private static final int NAPS_IN_A_HANG = 150;

    /** Far above what the largest call takes. It catches engines that keep busy and get nowhere. */
    private static final long MOST_ROUNDS_WITHOUT_SUCCESS = 1_000_000;

    private final Scenario scenario;
    private final Observer observer;
    private final Dice dice;
    private final Trace trace = new Trace();
    private final Clock clock;
    private final FakeMpi mpi;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Host> hosts = new ArrayList<>();
    private final List<Actor> actors = new ArrayList<>();
    private final List<Saboteur> saboteurs = new ArrayList<>();
    private final long tickNs;

    private long steps;
    private long seenEvents;
    private int quietSteps;
    private int quietNaps;
    private int napsUntilWaking = -1;
    private long seenSuccesses;
    private long lastSuccessStep;

    private Cluster(Scenario scenario, Dice dice, Observer observer, Arena arena) {
        this.scenario = scenario;
        this.dice = dice;
        this.observer = observer;
        // The real clock starts anywhere, below zero too.
        clock = new Clock((long) dice.between(-1, 1) << 60);
        World world = new World(dice, trace, clock, scenario.defect());
        mpi = new FakeMpi(world, scenario.servers());
        Oracle oracle = new Oracle(world, scenario, mpi.outages());
        for (Dpu dpu : scenario.dpus()) {
            add(new Node(world, nodes.size(), dpu, observer.allocateStaging(dpu, arena), mpi));
        }
        List<FakeTransport> servers = nodes.stream().map(Node::transport).toList();
        for (int rank = 0; rank < scenario.ranks(); rank++) {
            Host host = new Host(world, rank, scenario, servers, oracle);
            hosts.add(host);
            actors.add(new Actor(host::step, dice.lag()));
        }
        scenario.mishaps()
                .forEach(mishap -> saboteurs.add(new Saboteur(world, mishap, hosts, nodes, mpi.outages(), oracle)));
        tickNs = Math.ceilDiv(dice.pick(ROUND_NS), actors.size());
    }

    static Trace run(long seed, Function<Dice, Scenario> author) {
        return run(seed, author, new Observer() {});
    }

    /** Returns what happened, or throws with the seed and the cluster's last state. */
    static Trace run(long seed, Function<Dice, Scenario> author, Observer observer) {
        Dice dice = new Dice(seed);
        Scenario scenario = author.apply(dice);
        try (Arena arena = Arena.ofConfined()) {
            Cluster cluster = new Cluster(scenario, dice, observer, arena);
            try {
                while (cluster.step()) {}
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + ": " + e + "\nscenario: " + scenario + "\n" + cluster, e);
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

    private void add(Node node) {
        observer.onStarted(node);
        nodes.add(node);
        actors.add(new Actor(node::step, dice.lag()));
        actors.add(new Actor(node.transport()::advanceLanes, dice.lag()));
    }

    private boolean step() {
        if (trace.total() != seenEvents) {
            onProgress();
        } else if (++quietSteps > STANDSTILL_ROUNDS * actors.size()) {
            if (nodes.stream().allMatch(Node::hasExited) && hosts.stream().allMatch(Host::isGone)) {
                mpi.checkNoRoundIsAwaited();
                return false;
            }
            breakStandstill();
        }
        steps++;
        clock.advance(tickNs);
        boolean hurried = quietSteps > PATIENT_ROUNDS * actors.size();
        dice.setHurried(hurried || isLarge());
        Actor actor = hurried ? actors.get((int) (steps % actors.size())) : dice.pick(actors);
        if (!actor.lag().holds()) {
            actor.turn().run();
        }
        return true;
    }

    private void onProgress() {
        if (!saboteurs.isEmpty()) {
            saboteurs.removeIf(Saboteur::tryStrike);
        }
        seenEvents = trace.total();
        quietSteps = 0;
        quietNaps = 0;
        if (trace.count(Event.SUCCEEDED) != seenSuccesses) {
            seenSuccesses = trace.count(Event.SUCCEEDED);
            lastSuccessStep = steps;
        }
        if (steps - lastSuccessStep > MOST_ROUNDS_WITHOUT_SUCCESS * actors.size()) {
            throw new Violation("the cluster keeps busy, but gets nowhere");
        }
    }

    private void breakStandstill() {
        if (quietNaps == 0) {
            hosts.forEach(Host::checkArrivals);
            checkNoVoteIsLeft();
            // Checking is no progress.
            seenEvents = trace.total();
            observer.onStandstill(nodes);
        }
        hosts.forEach(Host::checkPatience);
        List<Host> computing = hosts.stream().filter(Host::isComputing).toList();
        if (computing.isEmpty() && quietNaps > NAPS_IN_A_HANG) {
            throw new Violation("the cluster hangs");
        }
        if (!computing.isEmpty() && napsUntilWaking < 0) {
            napsUntilWaking = dice.pick(scenario.pausesS());
        }
        if (!computing.isEmpty() && napsUntilWaking-- == 0) {
            wakeSome(computing);
        } else {
            nap();
        }
    }

    private void checkNoVoteIsLeft() {
        if (!mpi.outages().haveBegun()
                && hosts.stream().noneMatch(Host::awaitsAResult)
                && nodes.stream().anyMatch(Node::keepsVotes)) {
            throw new Violation("a server keeps a vote whose result nobody awaits");
        }
    }

    /** Such a cluster cannot afford rounds spent waiting for one laggard, or a standstill for each host. */
    private boolean isLarge() {
        return hosts.size() > Scenarios.MOST_RANKS;
    }

    private void wakeSome(List<Host> computing) {
        if (isLarge()) {
            computing.forEach(Host::wake);
        } else {
            dice.pick(computing).wake();
        }
    }

    private void nap() {
        quietNaps++;
        clock.advance(NAP_NS);
        trace.addNap();
        quietSteps = (STANDSTILL_ROUNDS - ROUNDS_PER_NAP) * actors.size();
    }
}
