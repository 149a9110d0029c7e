package dev.bluejay.cli.profile;

/**
 * Sums over some calls.
 *
 * @param bytes a block for each member, a rank's own included; of a broadcast, one block
 * @param exposedNs in their posts, tests and waits
 * @param workNs between each one's post and its end, so that a stretch counts for every call in flight
 * @param hideableNs the part of the exposed time that work could hide, with no stretch used twice
 */
record Tally(
        long leastBlockBytes,
        long mostBlockBytes,
        long calls,
        long bytes,
        long exposedNs,
        long workNs,
        long hideableNs) {
    static final Tally NONE = new Tally(Long.MAX_VALUE, 0, 0, 0, 0, 0, 0);

    Tally plus(Tally other) {
        return new Tally(
                Math.min(leastBlockBytes, other.leastBlockBytes),
                Math.max(mostBlockBytes, other.mostBlockBytes),
                calls + other.calls,
                bytes + other.bytes,
                exposedNs + other.exposedNs,
                workNs + other.workNs,
                hideableNs + other.hideableNs);
    }
}
