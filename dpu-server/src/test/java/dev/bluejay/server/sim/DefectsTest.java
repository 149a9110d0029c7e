package dev.bluejay.server.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.server.sim.Scenario.Dpu;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Shows that the simulation can fail: the same runs pass without a defect, and are caught with it. */
class DefectsTest {
    private static final int SEEDS = 20;

    /** Several jobs of several chunks each are under way at once, striped over three lanes. */
    private static final Scenario BUSY = Scenarios.evenCalls(List.of(0, 0, 1, 1), Dpu.plain(1 << 20, 3), 4, 100_000);

    @Test
    void findsNothingWithoutADefect() throws InterruptedException {
        assertThat(violationsWith(Defect.NONE)).isEmpty();
    }

    @Test
    void catchesAServerThatBreaksTheTicketOrder() throws InterruptedException {
        assertCaught(Defect.TICKET_ORDER, "is wrong on rank|bytes where server");
    }

    @Test
    void catchesASlotThatIsFreedEarly() throws InterruptedException {
        assertCaught(Defect.EARLY_SLOT, "that a WRITE still owns");
    }

    @Test
    void catchesALaneThatDropsACompletion() throws InterruptedException {
        assertCaught(Defect.LOST_COMPLETION, "though all its ranks have posted|hangs");
    }

    @Test
    void catchesAHostThatActsOnTheFirstCopyOfAnOutcome() throws InterruptedException {
        assertCaught(Defect.FIRST_COPY, "is wrong on rank .* after it succeeded");
    }

    /** A defect does harm only under some timings, so not every seed can show it. */
    private static void assertCaught(Defect defect, String symptom) throws InterruptedException {
        List<String> violations = violationsWith(defect);
        assertThat(violations).anySatisfy(violation -> assertThat(violation).containsPattern(symptom));
    }

    private static List<String> violationsWith(Defect defect) throws InterruptedException {
        List<String> violations = new ArrayList<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            try {
                Cluster.run(seed, _ -> BUSY.with(defect));
            } catch (AssertionError e) {
                violations.add(String.valueOf(e.getCause()));
            }
        }
        return violations;
    }
}
