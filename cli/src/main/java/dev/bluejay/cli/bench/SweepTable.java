package dev.bluejay.cli.bench;

import dev.bluejay.cli.output.Text;
import dev.bluejay.cli.units.ByteSize;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A sweep's report for people. */
final class SweepTable {
    /** In the meaning, %s stands for the hosts' MPI. */
    private record Column(String heading, Function<SweepRow, String> cell, String meaning) {}

    private static final List<Column> COLUMNS = List.of(
            new Column("block", row -> ByteSize.format(row.blockBytes()), "what one rank sends to one other"),
            new Column(
                    "host",
                    row -> Text.time(row.hostUs().doubleValue()),
                    "%s's time for a call, with its work or delay"),
            new Column("calls", row -> "" + row.calls(), "how many the whole loop made"),
            new Column(
                    "whole",
                    row -> speed(row.wholeSpeed()),
                    "auto's speed over %s's in the whole loop, learning included"),
            new Column("learned", row -> speed(row.learnedSpeed()), "the same for all calls after the first 40"),
            new Column("offloaded", row -> percent(row.offloadedShare()), "how many of those were offloaded"),
            new Column("route", row -> row.route().isEmpty() ? "-" : row.route(), "which way they went"),
            new Column(
                    "settled", row -> speed(row.settledSpeed()), "auto's speed after both 40 calls and the whole loop"),
            new Column("always", row -> speed(row.alwaysSpeed()), "the speed of mode always, in a run of its own"),
            new Column(
                    "gain kept",
                    row -> percent(row.gainKept()),
                    "how much of its gain settled auto has, where always gains at least 5%"));

    private SweepTable() {}

    static String render(SweepReport report) {
        StringBuilder text = new StringBuilder();
        Text.paragraph(
                text,
                "Mode auto against " + report.mpi() + " with " + report.dpus() + " DPUs, transport "
                        + report.transport() + ".");
        Text.paragraph(text, report.placement() + ".");
        Text.paragraph(
                text, "Each loop begins unlearned, and lasts " + report.seconds() + " s. Speeds above 1 are gains.");
        text.append('\n');
        line(text, Column::heading);
        Habit habit = null;
        for (SweepRow row : report.results()) {
            if (row.habit() != habit) {
                habit = row.habit();
                text.append(habit.key() + ": " + habit.description() + "\n");
            }
            line(text, column -> column.cell().apply(row));
        }
        text.append('\n');
        COLUMNS.forEach(column -> text.append(
                String.format("  %-10s %s\n", column.heading(), column.meaning().replace("%s", report.mpi()))));
        text.append("\nWhat libbluejay adds on an ordinary request: before any alltoall, during one, and after all\n");
        waitCosts(text, "MPI_Test", WaitCost.Call.TEST, report);
        waitCosts(text, "MPI_Wait", WaitCost.Call.WAIT, report);
        return text.toString();
    }

    private static void line(StringBuilder text, Function<Column, String> cell) {
        COLUMNS.forEach(column -> text.append(String.format(" %9s", cell.apply(column))));
        text.append('\n');
    }

    private static void waitCosts(StringBuilder text, String name, WaitCost.Call call, SweepReport report) {
        text.append("  " + name);
        report.waitCosts().stream()
                .filter(cost -> cost.call() == call)
                .forEach(cost -> text.append(String.format(Locale.ROOT, " %6.1f ns", cost.addedNs())));
        text.append('\n');
    }

    private static String speed(@Nullable BigDecimal ratio) {
        return ratio == null ? "-" : String.format(Locale.ROOT, "%.2f", ratio);
    }

    private static String percent(@Nullable BigDecimal share) {
        return share == null ? "-" : String.format(Locale.ROOT, "%.1f%%", share.movePointRight(2));
    }
}
