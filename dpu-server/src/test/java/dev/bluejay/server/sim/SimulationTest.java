package dev.bluejay.server.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.server.sim.Trace.Event;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/**
 * Runs the simulation. {@code -Dsimulation.seeds=N} chooses how many random scenarios, and {@code -Dsimulation.seed=S}
 * replays one. A seed means the same run for as long as neither the server nor the simulation changes.
 */
class SimulationTest {
    private static final int DEFAULT_SEEDS = 1000;
    private static final int MIB = 1 << 20;
    private static final List<Integer> TWO_BY_TWO = List.of(0, 0, 1, 1);
    private static final Function<Dice, Scenario> RANDOM = dice -> new Scenarios(dice).random();

    @Test
    void keepsEveryInvariantInRandomScenarios() throws InterruptedException {
        Long replayed = Long.getLong("simulation.seed");
        long first = replayed == null ? 0 : replayed;
        int seeds = replayed == null ? Integer.getInteger("simulation.seeds", DEFAULT_SEEDS) : 1;
        Set<Event> unseen = EnumSet.allOf(Event.class);
        for (long seed = first; seed < first + seeds; seed++) {
            Trace trace = Cluster.run(seed, RANDOM);
            unseen.removeIf(event -> trace.count(event) > 0);
        }
        if (seeds >= DEFAULT_SEEDS) {
            assertThat(unseen).as("what no scenario brought about").isEmpty();
        }
    }

    @Test
    void replaysASeedExactly() throws InterruptedException {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 0; seed < 20; seed++) {
            long fingerprint = Cluster.run(seed, RANDOM).fingerprint();
            assertThat(Cluster.run(seed, RANDOM).fingerprint())
                    .as("seed %d", seed)
                    .isEqualTo(fingerprint);
            fingerprints.add(fingerprint);
        }
        assertThat(fingerprints).hasSize(20);
    }

    @Test
    void registersOnceForTenThousandCallsOfMixedSizes() throws InterruptedException {
        Scenario scenario = new Scenarios(new Dice(0)).longRun(10_000);
        Trace trace = Cluster.run(0, _ -> scenario);
        assertThat(trace.count(Event.SUCCEEDED)).isEqualTo(scenario.requests());
        assertThat(trace.count(Event.REGISTERED)).isEqualTo(scenario.servers());
    }

    @Test
    void overlapsTheReadsExchangesAndWritesOfOneLargeJob() throws InterruptedException {
        assertThat(runOneCall(TWO_BY_TWO, 2 * MIB).count(Event.STAGES_OVERLAPPED))
                .isPositive();
    }

    @Test
    void deliversToHostsThatMakeNoCall() throws InterruptedException {
        assertThat(runOneCall(TWO_BY_TWO, MIB).count(Event.ARRIVED_UNPOLLED)).isGreaterThanOrEqualTo(TWO_BY_TWO.size());
    }

    @Test
    void keepsLargeBlocksBetweenRanksOfOneServerOutOfTheExchange() throws InterruptedException {
        for (List<Integer> serverByRank : List.of(List.of(0, 0, 0), TWO_BY_TWO, List.of(0, 1, 1, 2))) {
            Trace trace = runOneCall(serverByRank, MIB + 1);
            assertThat(trace.count(Event.SUCCEEDED)).isEqualTo(serverByRank.size());
            assertThat(trace.count(Event.OWN_SHARE_POSTED))
                    .as("ranks on servers %s", serverByRank)
                    .isZero();
        }
    }

    private static Trace runOneCall(List<Integer> serverByRank, int blockBytes) throws InterruptedException {
        return Cluster.run(0, _ -> Scenarios.oneCall(serverByRank, MIB, blockBytes));
    }
}
