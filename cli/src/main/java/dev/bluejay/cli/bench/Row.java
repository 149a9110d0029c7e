package dev.bluejay.cli.bench;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.util.Map;
import java.util.Optional;

/**
 * How one variant did at one workload and size.
 *
 * @param route empty unless it was offloaded
 */
@JsonPropertyOrder({"workload", "block_bytes", "contender", "samples", "offloaded", "route"})
record Row(
        Workload workload,
        long blockBytes,
        @JsonProperty("contender") Variant variant,
        int samples,
        boolean offloaded,
        String route,
        @JsonAnyGetter Map<Figure, Quartiles> figures) {
    /** Empty if the workload does not measure it. */
    Optional<Quartiles> figure(Figure figure) {
        return Optional.ofNullable(figures.get(figure));
    }
}
