package dev.bluejay.cli.bench;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.databind.JsonNode;
import dev.bluejay.cli.output.Json;
import java.util.List;

/**
 * A benchmark's results, and what every form of output says about how they came about.
 *
 * @param emulated whether all ran on one machine, with one clock
 * @param mpi the name of the hosts' MPI, whose own call is the baseline
 * @param call the MPI function that was measured
 * @param warmUpCalls how many calls each rank had offloaded before the first sample
 */
@JsonPropertyOrder({"call", "transport", "placement", "dpus", "mode", "warm_up_calls", "mpi", "results"})
public record Report(
        String transport,
        String placement,
        @JsonIgnore boolean emulated,
        String mpi,
        String mode,
        String call,
        long warmUpCalls,
        @JsonProperty("results") List<Row> rows) {
    /** JSON and CSV both come from this. */
    JsonNode toTree() {
        return Json.treeOf(this);
    }

    List<Row> rows(Workload workload) {
        return rows.stream().filter(row -> row.workload() == workload).toList();
    }

    List<Row> rowsOfOneCall() {
        return rows.stream().filter(row -> row.workload().isOneCall()).toList();
    }

    boolean has(Variant variant) {
        return rows.stream().anyMatch(row -> row.variant() == variant);
    }

    /** The launcher cannot tell whether the machines of a dpufile are DPUs, so it does not call them real. */
    @JsonProperty
    String dpus() {
        return dpus(emulated);
    }

    static String dpus(boolean emulated) {
        return emulated ? "emulated" : "remote";
    }

    String title() {
        return call + " with " + dpus() + " DPUs, transport " + transport + ", mode " + mode;
    }
}
