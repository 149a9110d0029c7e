package dev.bluejay.cli.bench;

/** What a rank computes during an alltoall. It yields between steps, as ranks that share a core must. */
final class Work {
    /** Some microseconds' worth. */
    private static final int OPERATIONS_PER_STEP = 4000;

    /** Carried from step to step, so that the compiler cannot drop them. */
    private double state = 1;

    void doSteps(long steps) {
        for (long step = 0; step < steps; step++) {
            Thread.yield();
            double value = state;
            for (int operation = 0; operation < OPERATIONS_PER_STEP; operation++) {
                value = value * 0.999999 + 1e-6;
            }
            state = value;
        }
    }

    static void passTime(long durationNs) {
        long startNs = System.nanoTime();
        while (System.nanoTime() - startNs < durationNs) {
            Thread.yield();
        }
    }
}
