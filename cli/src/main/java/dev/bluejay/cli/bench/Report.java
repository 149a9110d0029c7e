package dev.bluejay.cli.bench;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;

/**
 * A benchmark's results, and what every form of output says about how they came about.
 *
 * @param emulated whether all ran on one machine, with one clock
 * @param call the MPI function that was measured
 * @param warmUpCalls how many calls each rank had offloaded before the first sample
 */
public record Report(
        String transport,
        String placement,
        boolean emulated,
        String mode,
        String call,
        long warmUpCalls,
        List<Row> rows) {
    /** The name that programs read. */
    static String key(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** The number that programs read. Times keep their nanoseconds. */
    static BigDecimal decimal(double value) {
        return BigDecimal.valueOf(value).setScale(3, RoundingMode.HALF_EVEN);
    }

    List<Row> rows(Workload workload) {
        return rows.stream().filter(row -> row.workload() == workload).toList();
    }

    /** The launcher cannot tell whether the machines of a dpufile are DPUs, so it does not call them real. */
    String dpus() {
        return emulated ? "emulated" : "remote";
    }

    String title() {
        return call + " with " + dpus() + " DPUs, transport " + transport + ", mode " + mode;
    }
}
