package dev.bluejay.cli.bench;

import java.util.List;
import java.util.OptionalInt;

/**
 * What to measure.
 *
 * @param samples of each variant at each size; if empty, as many as fit in a short time
 * @param blocking whether to measure the blocking call, which has only a pure time
 * @param oneLane whether to measure Bluejay again with a single lane
 */
public record BenchSettings(
        List<Long> blockSizes,
        OptionalInt samples,
        boolean blocking,
        boolean javaClient,
        boolean application,
        boolean oneLane) {}
