package dev.bluejay.server.sim;

/** Simulated time. */
final class Clock {
    private long nowNs;

    Clock(long startNs) {
        nowNs = startNs;
    }

    long nowNs() {
        return nowNs;
    }

    void advance(long elapsedNs) {
        nowNs += elapsedNs;
    }
}
