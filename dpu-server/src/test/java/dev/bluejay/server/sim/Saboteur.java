package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Scenario.Mishap;
import dev.bluejay.server.sim.Trace.Event;

/** Brings about one mishap when its time has come. */
final class Saboteur {
    private final Mishap mishap;
    private final Host victim;
    private final Runnable stopRun;
    private final Trace trace;
    private long dueEvents = -1;
    private boolean struck;

    Saboteur(Mishap mishap, Host victim, Runnable stopRun, Trace trace) {
        this.mishap = mishap;
        this.victim = victim;
        this.stopRun = stopRun;
        this.trace = trace;
    }

    void step() {
        // No server can miss a rank that never greeted it. Only the launcher can, and it then stops the run.
        boolean possible = mishap.kind() == Mishap.Kind.STOP_RUN || victim.isInSession();
        if (struck || !possible || victim.posts() < mishap.afterPosts()) {
            return;
        }
        if (dueEvents < 0) {
            dueEvents = trace.total() + mishap.afterEvents();
        }
        if (trace.total() >= dueEvents) {
            struck = true;
            strike();
        }
    }

    private void strike() {
        switch (mishap.kind()) {
            case KILL -> victim.kill();
            case EARLY_GOODBYE -> victim.leaveEarly();
            case BABBLE -> victim.babble();
            case STOP_RUN -> stopRun.run();
        }
        trace.add(Event.MISHAP);
    }
}
