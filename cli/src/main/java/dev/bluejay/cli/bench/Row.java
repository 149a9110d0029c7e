package dev.bluejay.cli.bench;

import java.util.Map;
import java.util.Optional;

/** How one contender did at one workload and size. */
record Row(
        Workload workload,
        long blockBytes,
        Contender contender,
        int samples,
        boolean offloaded,
        Map<Figure, Spread> figures) {
    /** Empty if the workload does not measure it. */
    Optional<Spread> figure(Figure figure) {
        return Optional.ofNullable(figures.get(figure));
    }
}
