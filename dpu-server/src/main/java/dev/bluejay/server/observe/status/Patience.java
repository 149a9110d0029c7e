package dev.bluejay.server.observe.status;

import dev.bluejay.server.route.Job;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** How often a server looks at jobs that are held up, how long it keeps quiet about them, and what it then says. */
final class Patience {
    static final long PERIOD_NS = TimeUnit.SECONDS.toNanos(1);
    static final long LIMIT_NS = TimeUnit.MINUTES.toNanos(1);

    private final Consumer<String> log;
    private boolean hasLooked;
    private long lastLookNs;

    Patience(Consumer<String> log) {
        this.log = log;
    }

    /** Declines until a period has passed since the last look. */
    boolean tryLook(long nowNs) {
        if (hasLooked && nowNs - lastLookNs < PERIOD_NS) {
            return false;
        }
        hasLooked = true;
        lastLookNs = nowNs;
        return true;
    }

    long lastLookNs() {
        return lastLookNs;
    }

    void complain(Job job, BitSet ranks, String what) {
        log.accept("call " + (job.id().sequence() + 1) + " on group " + job.id().group() + " has waited a minute for "
                + Ranks.describe(ranks) + " " + what);
    }
}
