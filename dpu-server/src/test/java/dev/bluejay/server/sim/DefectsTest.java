package dev.bluejay.server.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Operation;
import dev.bluejay.server.sim.Scenario.Dpu;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Shows that the simulation can fail: the same runs pass without a defect, and are caught with it. */
class DefectsTest {
    private static final int SEEDS = 20;

    /** Several jobs of several chunks each are under way at once, striped over three lanes. */
    private static final Scenario BUSY = Scenarios.evenCalls(List.of(0, 0, 1, 1), Dpu.plain(1 << 20, 3), 4, 100_000);

    /** Direct calls that are rejected once their last rank has posted, when the others' blocks are on their way. */
    private static final Scenario REJECTED = rejectedCalls();

    private static final Scenario RECOVERABLE = recoverableCalls();

    /** A broadcast that two nodes pass on. */
    private static final Scenario CHAIN = Scenarios.inOrder(
            List.of(0, 1, 2, 3), Dpu.plain(4 << 20, 2), List.of(Operation.broadcast(0)), 400_000, true);

    @Test
    void findsNothingWithoutADefect() {
        assertThat(violationsWith(BUSY)).isEmpty();
        assertThat(violationsWith(REJECTED)).isEmpty();
        assertThat(violationsWith(RECOVERABLE)).isEmpty();
        assertThat(violationsWith(CHAIN)).isEmpty();
    }

    @Test
    void catchesAServerThatBreaksTheTicketOrder() {
        assertCaught(Defect.TICKET_ORDER, "is wrong on rank|bytes where server");
    }

    @Test
    void catchesASlotThatIsFreedEarly() {
        assertCaught(Defect.EARLY_SLOT, "that a WRITE still owns");
    }

    @Test
    void catchesALaneThatDropsACompletion() {
        assertCaught(Defect.LOST_COMPLETION, "though all its ranks have posted|hangs");
    }

    @Test
    void catchesAHostThatActsOnTheFirstCopyOfAnOutcome() {
        assertCaught(Defect.FIRST_COPY, "is wrong on rank .* after it succeeded");
    }

    @Test
    void catchesAReadOfASendBufferWhoseRequestHasEnded() {
        assertThat(violationsWith(REJECTED.with(Defect.NO_RECALL)))
                .anySatisfy(violation -> assertThat(violation).containsPattern("READ .* has had its outcome"));
    }

    @Test
    void catchesASuccessBeforeEveryRankHasItsData() {
        assertThat(violationsWith(RECOVERABLE.with(Defect.EARLY_CONFIRMATION)))
                .anySatisfy(violation ->
                        assertThat(violation).containsPattern("succeeded on rank . while rank . lacks data"));
    }

    @Test
    void catchesARelayThatIsReadBeforeItsWritesAreInMemory() {
        assertThat(violationsWith(CHAIN.with(Defect.NO_FLUSH)))
                .anySatisfy(violation -> assertThat(violation).contains("where the data is not yet in place"));
    }

    private static Scenario recoverableCalls() {
        List<Call> calls = BUSY.calls().stream()
                .map(call -> new Call(call.number(), call.group(), call.parts(), true, Call.ONCE))
                .toList();
        List<Action> script =
                new ArrayList<>(List.of(new Action.Open(calls.getFirst().group())));
        calls.forEach(call -> script.add(new Action.Post(call)));
        return new Scenario(BUSY.dpus(), BUSY.serverByRank(), calls, Collections.nCopies(BUSY.ranks(), script));
    }

    private static Scenario rejectedCalls() {
        Call.Group world = new Call.Group(0, List.of(0, 1, 2));
        List<Call> calls = new ArrayList<>();
        List<Action> script = new ArrayList<>(List.of(new Action.Open(world)));
        for (int number = 0; number < 4; number++) {
            Call.Part good = Calls.even(number, world, Operation.ALLTOALL, 200_000, true)
                    .parts()
                    .getFirst();
            Call.Part bad = good.with(Call.Flaw.HOST_CANNOT_PIN);
            calls.add(new Call(number, world, List.of(good, good, bad)));
            script.add(new Action.Post(calls.getLast()));
        }
        return new Scenario(
                Collections.nCopies(3, Dpu.plain(1 << 20, 1)), world.ranks(), calls, Collections.nCopies(3, script));
    }

    /** A defect does harm only under some timings, so not every seed can show it. */
    private static void assertCaught(Defect defect, String symptom) {
        List<String> violations = violationsWith(BUSY.with(defect));
        assertThat(violations).anySatisfy(violation -> assertThat(violation).containsPattern(symptom));
    }

    private static List<String> violationsWith(Scenario scenario) {
        List<String> violations = new ArrayList<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            try {
                Cluster.run(seed, _ -> scenario);
            } catch (AssertionError e) {
                violations.add(String.valueOf(e.getCause()));
            }
        }
        return violations;
    }
}
