package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.Mpirun;
import java.time.Duration;

/** Ends a program that a loss would leave hanging. A run that loses nothing is left alone, however long it takes. */
record ProgramWatchdog(Mpirun program, Servers servers, Site site) {
    /** For a program whose servers have failed to see its errors, and to say what it has to. */
    private static final Duration LAST_WORDS = Duration.ofSeconds(5);

    /** For mpirun to pass on the last output of its ranks, and to end. */
    private static final Duration WIND_DOWN = Duration.ofSeconds(3);

    void start() {
        Thread.ofPlatform().daemon().name("watch-servers").start(this::endIfStranded);
        Thread.ofPlatform().daemon().name("watch-ranks").start(this::endIfDeserted);
    }

    /** A rank leaves its counts as it finalizes Bluejay. Once all have, the program needs no servers. */
    private void endIfStranded() {
        if (servers.awaitFailure()
                && !program.endsWithin(LAST_WORDS)
                && site.summary().silentRanks() > 0) {
            System.err.println("bluejay: ending the program, since its servers have failed");
            program.close();
        }
    }

    /** mpirun would wait for its daemon beyond a cut link until TCP gives up. */
    private void endIfDeserted() {
        if (!servers.awaitLoss()) {
            return;
        }
        while (!program.endsWithin(WIND_DOWN)) {
            if (!site.hasRunningRanks(program) && !program.endsWithin(WIND_DOWN)) {
                System.err.println("bluejay: ending mpirun, which has no rank left within reach");
                program.kill();
            }
        }
    }
}
