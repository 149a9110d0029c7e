package dev.bluejay.cli.bench;

import java.util.List;

/**
 * A sweep's results, and how they came about.
 *
 * @param mpi the name of the hosts' MPI, whose own loop is the baseline
 * @param seconds of each whole loop
 */
public record SweepReport(
        String transport,
        String placement,
        String dpus,
        String mpi,
        long seconds,
        int slices,
        List<SweepRow> results,
        List<WaitCost> waitCosts) {}
