package dev.bluejay.cli.bench;

import dev.bluejay.cli.run.Collective;
import dev.bluejay.cli.run.Route;
import java.util.List;

/**
 * What to measure.
 *
 * @param samples of each variant at each size; with 0, as many as fit in a short time
 * @param oneLane whether to measure Bluejay again with a single lane
 * @param otherRoute whether to measure Bluejay again on the route that it did not take, if both are open
 */
public record BenchSettings(
        List<Long> blockSizes,
        int samples,
        Collective collective,
        CallForm form,
        boolean javaClient,
        boolean application,
        boolean lateRank,
        boolean oneLane,
        Route route,
        boolean otherRoute) {}
