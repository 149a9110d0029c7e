package dev.bluejay.cli.bench;

import java.util.List;

/**
 * A benchmark's results, and what every form of output says about how they came about.
 *
 * @param call the MPI function that was measured
 * @param warmUpCalls how many calls each rank had offloaded before the first sample
 */
public record Report(String transport, String placement, String mode, String call, long warmUpCalls, List<Row> rows) {
    List<Row> rows(Workload workload) {
        return rows.stream().filter(row -> row.workload() == workload).toList();
    }

    String title() {
        return call + " with emulated DPUs, transport " + transport + ", mode " + mode;
    }
}
