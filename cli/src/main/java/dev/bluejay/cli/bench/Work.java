package dev.bluejay.cli.bench;

/** What a Java rank computes during an alltoall. As in work.c, it yields as it starts and then at intervals. */
final class Work {
    private static final long YIELD_INTERVAL_NS = 15_000;
    private static final int OPERATIONS_PER_STEP = 256;

    /** Carried from step to step, so that the compiler cannot drop them. */
    private double state = 2;

    private long lastYieldNs;

    void doSteps(long steps) {
        giveWay();
        for (long done = 0; done < steps; done++) {
            step();
        }
    }

    /** Computes by the clock, however much of the time this rank gets. */
    void passTime(long durationNs) {
        long startNs = System.nanoTime();
        giveWay();
        while (System.nanoTime() - startNs < durationNs) {
            step();
        }
    }

    private void step() {
        if (System.nanoTime() - lastYieldNs >= YIELD_INTERVAL_NS) {
            giveWay();
        }
        double value = state;
        for (int operation = 0; operation < OPERATIONS_PER_STEP; operation++) {
            value = value * 0.999999 + 1e-6;
        }
        state = value;
    }

    private void giveWay() {
        Thread.yield();
        lastYieldNs = System.nanoTime();
    }
}
