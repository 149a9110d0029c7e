package dev.bluejay.cli.bench;

import java.util.Map;
import java.util.Optional;

/** How one variant did at one workload and size. */
record Row(
        Workload workload,
        long blockBytes,
        Variant variant,
        int samples,
        boolean offloaded,
        Map<Figure, Quartiles> figures) {
    /** Empty if the workload does not measure it. */
    Optional<Quartiles> figure(Figure figure) {
        return Optional.ofNullable(figures.get(figure));
    }
}
