package dev.bluejay.cli.bench;

import dev.bluejay.cli.run.Route;
import java.util.Optional;
import java.util.Scanner;

/**
 * One stage of a loop through Bluejay, beside the host MPI's, as rank 0 reports it.
 *
 * @param filler the amount of the habit's work or delay, in the ranks' own unit
 */
record Loop(
        Case subject,
        Stage stage,
        long filler,
        long hostCalls,
        long hostNs,
        long calls,
        long elapsedNs,
        long offloadedCalls,
        long directCalls) {
    record Case(Habit habit, long blockBytes) {}

    enum Stage {
        /** From the first call, for the loop's time. */
        WHOLE,
        /** All calls after the first 40, the settled ones too. */
        LEARNED,
        /** After both 40 calls and the loop's time. */
        SETTLED
    }

    static Optional<Loop> parse(String line) {
        if (!line.matches("loop \\w+ \\d+ \\w+( \\d+){7}")) {
            return Optional.empty();
        }
        Scanner words = new Scanner(line).skip("loop");
        return Optional.of(new Loop(
                new Case(Habit.valueOf(words.next()), words.nextLong()),
                Stage.valueOf(words.next()),
                words.nextLong(),
                words.nextLong(),
                words.nextLong(),
                words.nextLong(),
                words.nextLong(),
                words.nextLong(),
                words.nextLong()));
    }

    double hostUs() {
        return hostNs / 1e3 / hostCalls;
    }

    /** Over the host MPI's. */
    double speed() {
        return hostUs() / (elapsedNs / 1e3 / calls);
    }

    double offloadedShare() {
        return (double) offloadedCalls / calls;
    }

    /** That of most offloaded calls, or empty if there were none. */
    String route() {
        if (offloadedCalls == 0) {
            return "";
        }
        return (2 * directCalls > offloadedCalls ? Route.DIRECT : Route.STAGED).label();
    }
}
