package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.Mpirun;
import java.time.Duration;

/** Ends a program that a loss would leave hanging. A run that loses nothing is left alone, however long it takes. */
record ProgramWatchdog(Mpirun program, Servers servers, Site site) {
    /** For a program whose servers have failed to see its errors, and to say what it has to. */
    private static final Duration REPORT_TIMEOUT = Duration.ofSeconds(5);

    /** For mpirun to pass on the last output of its ranks, and to end. */
    private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(3);

    void start() {
        Thread.ofPlatform().daemon().name("watchdog-servers").start(this::endIfServersFailed);
        Thread.ofPlatform().daemon().name("watchdog-ranks").start(this::endIfNoRankIsLeft);
    }

    /** A rank leaves its counts as it finalizes Bluejay. Once all have, the program needs no servers. */
    private void endIfServersFailed() {
        if (servers.awaitFailure()
                && !program.endsWithin(REPORT_TIMEOUT)
                && site.summary().silentRanks() > 0) {
            System.err.println("bluejay: ending the program, since its servers have failed");
            program.close();
        }
    }

    /** mpirun would wait for its daemon beyond a cut link until TCP gives up. */
    private void endIfNoRankIsLeft() {
        if (!servers.awaitLoss()) {
            return;
        }
        while (!program.endsWithin(EXIT_TIMEOUT)) {
            if (!site.hasRunningRanks(program) && !program.endsWithin(EXIT_TIMEOUT)) {
                System.err.println("bluejay: ending mpirun, which has no rank left within reach");
                program.kill();
            }
        }
    }
}
