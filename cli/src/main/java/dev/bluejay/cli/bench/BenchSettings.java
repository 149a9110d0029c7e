package dev.bluejay.cli.bench;

import dev.bluejay.cli.run.Route;
import java.util.List;

/**
 * What to measure.
 *
 * @param samples of each variant at each size; with 0, as many as fit in a short time
 * @param blocking whether to measure the blocking call, which has only a pure time
 * @param oneLane whether to measure Bluejay again with a single lane
 * @param otherRoute whether to measure Bluejay again on the route that it did not take, if both are open
 */
public record BenchSettings(
        List<Long> blockSizes,
        int samples,
        boolean blocking,
        boolean javaClient,
        boolean application,
        boolean lateRank,
        boolean oneLane,
        Route route,
        boolean otherRoute) {}
