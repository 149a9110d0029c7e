package dev.bluejay.server.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Operation;
import dev.bluejay.server.sim.Scenario.Dpu;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.server.sim.Trace.Strike;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the simulation. {@code -Dsimulation.seeds=N} chooses how many random scenarios, {@code -Dsimulation.first=S} the
 * seed to begin with, and {@code -Dsimulation.seed=S} replays one. A seed means the same run for as long as neither the
 * server nor the simulation changes.
 */
class SimulationTest {
    private static final int DEFAULT_SEEDS = 1000;
    private static final int MIB = 1 << 20;
    private static final List<Integer> TWO_BY_TWO = List.of(0, 0, 1, 1);

    @Test
    void keepsEveryInvariantInRandomScenarios() {
        Long replayed = Long.getLong("simulation.seed");
        long first = replayed == null ? Long.getLong("simulation.first", 0) : replayed;
        int seeds = replayed == null ? Integer.getInteger("simulation.seeds", DEFAULT_SEEDS) : 1;
        Set<Event> unseen = EnumSet.allOf(Event.class);
        Set<Strike> unstruck = new HashSet<>(Strike.ALL);
        for (long seed = first; seed < first + seeds; seed++) {
            Trace trace = runSeed(seed);
            unseen.removeIf(event -> trace.count(event) > 0);
            unstruck.removeAll(trace.strikes());
        }
        if (seeds >= DEFAULT_SEEDS) {
            // A scenario may pass a brief stage by, so strikes that all their turns have missed get further ones.
            for (long seed = first + seeds; seed < first + 10L * seeds; seed++) {
                if (Scenarios.aimOf(seed).filter(unstruck::contains).isPresent()) {
                    unstruck.removeAll(runSeed(seed).strikes());
                }
            }
            assertThat(unseen).as("what no scenario brought about").isEmpty();
            assertThat(unstruck).as("where no mishap struck").isEmpty();
        }
    }

    @Test
    void replaysASeedExactly() {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 0; seed < 20; seed++) {
            long fingerprint = runSeed(seed).fingerprint();
            assertThat(runSeed(seed).fingerprint()).as("seed %d", seed).isEqualTo(fingerprint);
            fingerprints.add(fingerprint);
        }
        assertThat(fingerprints).hasSize(20);
    }

    @Test
    void registersOnceForTenThousandCallsOfMixedSizes() {
        Scenario scenario = new Scenarios(new Dice(0)).longRun(10_000);
        Trace trace = Cluster.run(0, _ -> scenario);
        assertThat(trace.count(Event.SUCCEEDED)).isEqualTo(scenario.requests());
        assertThat(trace.count(Event.REGISTERED)).isEqualTo(scenario.servers());
    }

    @Test
    void overlapsTheReadsExchangesAndWritesOfOneLargeJob() {
        assertThat(runOneCall(TWO_BY_TWO, 2 * MIB).count(Event.STAGES_OVERLAPPED))
                .isPositive();
    }

    @Test
    void deliversToHostsThatMakeNoCall() {
        assertThat(runOneCall(TWO_BY_TWO, MIB).count(Event.ARRIVED_UNPOLLED)).isGreaterThanOrEqualTo(TWO_BY_TWO.size());
    }

    @Test
    void waitsForHoursForAHostThatHasStopped() {
        Scenario prompt = Scenarios.evenCalls(List.of(0, 1, 2), Dpu.plain(MIB, 2), 2, 1000);
        List<Action> polling = prompt.scripts().getFirst();
        // Rank 2 stops between its two calls.
        List<Action> stopping = new ArrayList<>(polling);
        stopping.add(polling.size() - 1, new Action.Compute());
        int pauseS = (int) Duration.ofHours(3).toSeconds();
        Scenario scenario = new Scenario(
                        prompt.dpus(), prompt.serverByRank(), prompt.calls(), List.of(polling, polling, stopping))
                .withPausesS(List.of(pauseS));
        Trace trace = Cluster.run(0, _ -> scenario);
        assertThat(trace.naps()).isGreaterThanOrEqualTo(pauseS);
        assertThat(trace.count(Event.SUCCEEDED)).isEqualTo(scenario.requests());
    }

    @Test
    void keepsLargeBlocksBetweenRanksOfOneServerOutOfTheExchange() {
        for (List<Integer> serverByRank : List.of(List.of(0, 0, 0), TWO_BY_TWO, List.of(0, 1, 1, 2))) {
            Trace trace = runOneCall(serverByRank, MIB + 1);
            assertThat(trace.count(Event.SUCCEEDED)).isEqualTo(serverByRank.size());
            assertThat(trace.count(Event.OWN_SHARE_POSTED))
                    .as("ranks on servers %s", serverByRank)
                    .isZero();
        }
    }

    @Test
    void takesEachBlockOfADirectCallPastMpiToHostsThatMakeNoCall() {
        Trace trace = Cluster.run(
                0,
                _ -> Scenarios.evenCalls(TWO_BY_TWO, Dpu.plain(MIB, 2), 1, MIB + 1, true)
                        .thenComputing());
        assertThat(trace.count(Event.SUCCEEDED_DIRECT)).isEqualTo(TWO_BY_TWO.size());
        assertThat(trace.count(Event.ARRIVED_UNPOLLED)).isGreaterThanOrEqualTo(TWO_BY_TWO.size());
        assertThat(trace.count(Event.SMALL_POSTED) + trace.count(Event.LARGE_POSTED))
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void broadcastsFromEveryRootAndGathersInPlaceToHostsThatMakeNoCall(boolean direct) {
        List<Integer> serverByRank = List.of(2, 0, 1, 1, 3, 2);
        List<Operation> operations = new ArrayList<>(List.of(Operation.ALLGATHER));
        IntStream.range(0, serverByRank.size()).forEach(root -> operations.add(Operation.broadcast(root)));
        Scenario scenario = Scenarios.inOrder(serverByRank, Dpu.plain(MIB, 2), operations, 150_001, direct)
                .thenComputing();

        Trace trace = Cluster.run(0, _ -> scenario);

        assertThat(trace.count(Event.SUCCEEDED)).isEqualTo(scenario.requests());
        assertThat(trace.count(Event.SUCCEEDED_DIRECT)).isEqualTo(direct ? scenario.requests() : 0);
        assertThat(trace.count(Event.ARRIVED_UNPOLLED)).isGreaterThanOrEqualTo(scenario.requests());
        assertThat(trace.count(Event.RELAY_READ) > 0).isEqualTo(direct);
    }

    private static Trace runSeed(long seed) {
        return Cluster.run(seed, dice -> new Scenarios(dice).forSeed(seed));
    }

    private static Trace runOneCall(List<Integer> serverByRank, int blockBytes) {
        return Cluster.run(
                0,
                _ -> Scenarios.evenCalls(serverByRank, Dpu.plain(MIB, 2), 1, blockBytes)
                        .thenComputing());
    }
}
