package dev.bluejay.cli.bench;

import static dev.bluejay.cli.output.Text.time;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.bluejay.cli.output.Text;
import dev.bluejay.cli.units.ByteSize;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The report for people. It is ASCII, as a locale may allow no more. */
final class Table {

    private static final int LABEL_AND_OFFLOAD_WIDTH = 25;
    private static final int TIME_WIDTH = 14;
    private static final int NUMBER_WIDTH = 6;

    /** In the meaning, %s stands for the hosts' MPI. */
    private record Column(
            String heading, int width, Figure figure, Function<Quartiles, String> format, String meaning) {
        static Column time(String heading, Figure figure, String meaning) {
            return new Column(heading, TIME_WIDTH, figure, Table::timeWithRange, meaning);
        }

        static Column number(String heading, Figure figure, String format, String meaning) {
            return new Column(
                    heading,
                    Math.max(heading.length(), NUMBER_WIDTH),
                    figure,
                    quartiles -> String.format(Locale.ROOT, format, quartiles.median()),
                    meaning);
        }
    }

    private static final List<Column> ONE_CALL_COLUMNS = List.of(
            Column.time("pure time", Figure.PURE_US, "the call alone"),
            Column.number("ratio", Figure.PURE_RATIO, "%.2f", "pure time over %s's in the same language"),
            Column.number(
                    "overlap", Figure.OVERLAP_PERCENT, "%.0f%%", "OSU's: how much of its own pure time is hidden"),
            Column.time("overall", Figure.OVERALL_US, "post, do work that alone takes %s's pure time, and wait"),
            Column.number("speed-up", Figure.SPEED_UP, "%.2f", "%s's overall time over this one"),
            Column.time("posting", Figure.POSTING_US, "what a rank spends in the call, on buffers used before"),
            Column.time(
                    "host CPU",
                    Figure.HOST_CPU_US,
                    "a rank's CPU time in the overall run, less the work's; a progress thread counts, a server not"));

    private static final List<Column> PERSISTENT_COLUMNS = List.of(
            Column.number(
                    "ratio", Figure.NONBLOCKING_RATIO, "%.2f", "pure time over that of Bluejay's non-blocking call"),
            Column.time(
                    "start",
                    Figure.START_US,
                    "what a rank spends in an offloaded MPI_Start, with no block of its own to copy"));

    private static final List<Column> LATE_RANK_COLUMNS = List.of(
            Column.time("delay", Figure.WORK_US, "how late the last rank posts: %s's pure time"),
            Column.time("total", Figure.OVERALL_US, "the call with that delay; every rank waits at once"),
            Column.number("speed-up", Figure.SPEED_UP, "%.2f", "%s's total over this one"));

    private static final List<Column> TRANSPOSE_COLUMNS = List.of(
            Column.time("compute", Figure.WORK_US, "the work on all slabs, with no exchange"),
            Column.time("exchange", Figure.PURE_US, "the exchange of all slabs, with no work"),
            Column.time("total", Figure.OVERALL_US, "both, with each slab's work overlapping the previous exchange"),
            Column.number("speed-up", Figure.SPEED_UP, "%.2f", "%s's total over this one"));

    private final StringBuilder text = new StringBuilder();
    private final String mpi;

    private Table(String mpi) {
        this.mpi = mpi;
    }

    static String render(Report report) {
        Table table = new Table(report.mpi());
        IntSummaryStatistics samples =
                report.rows().stream().mapToInt(Row::samples).summaryStatistics();
        Text.paragraph(table.text, report.title() + ".");
        Text.paragraph(table.text, report.placement() + ".");
        Text.paragraph(
                table.text,
                "Medians of " + samples.getMin()
                        + (samples.getMax() > samples.getMin() ? " to " + samples.getMax() : "")
                        + " samples, with the interquartile range in brackets. Every timed call's data was verified.");
        Text.paragraph(
                table.text,
                report.emulated()
                        ? "Times run from the first rank's start to the last rank's end."
                        : "Times are those of the slowest rank, each by its own clock from the end of a barrier.");
        Text.paragraph(
                table.text,
                "The servers are JVMs, and were warmed up with " + report.warmUpCalls() + " offloaded calls.");
        if (report.has(Variant.BLUEJAY_ONE_LANE)) {
            Text.paragraph(
                    table.text, "The ratio of 1 lane is to Bluejay with all lanes, so it is what the others gain.");
        }
        if (report.has(Variant.OPEN_MPI_CHAIN)) {
            Text.paragraph(
                    table.text,
                    "Where " + report.mpi() + "'s time is the measure, it is the better of its default and its chain.");
        }
        describeRoutes(report).ifPresent(words -> Text.paragraph(table.text, words));
        table.section("", report.rowsOfOneCall(), ONE_CALL_COLUMNS);
        table.section(
                "Persistent",
                report.rows().stream()
                        .filter(row -> row.workload().isOneCall() && row.variant() == Variant.BLUEJAY_PERSISTENT)
                        .toList(),
                PERSISTENT_COLUMNS);
        table.section("A late rank", report.rows(Workload.LATE_RANK), LATE_RANK_COLUMNS);
        table.section("Transpose", report.rows(Workload.TRANSPOSE), TRANSPOSE_COLUMNS);
        return table.text.toString();
    }

    private static Optional<String> describeRoutes(Report report) {
        Map<String, String> sizesByRoute = report.rowsOfOneCall().stream()
                .filter(row -> row.variant() == Variant.BLUEJAY && row.offloaded())
                .collect(groupingBy(
                        Row::route,
                        LinkedHashMap::new,
                        mapping(row -> ByteSize.format(row.blockBytes()), joining(", "))));
        if (sizesByRoute.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(sizesByRoute.entrySet().stream()
                .map(sizes -> "the " + sizes.getKey() + " route for " + sizes.getValue())
                .collect(joining(", and ", "Bluejay took ", ".")));
    }

    private void section(String name, List<Row> rows, List<Column> candidates) {
        if (rows.isEmpty()) {
            return;
        }
        List<Column> columns = candidates.stream()
                .filter(column -> rows.stream()
                        .anyMatch(row -> row.figure(column.figure()).isPresent()))
                .toList();
        text.append('\n');
        line(name, "offload", columns, Column::heading);
        long blockBytes = 0;
        for (Row row : rows) {
            if (row.blockBytes() != blockBytes) {
                blockBytes = row.blockBytes();
                text.append(ByteSize.format(blockBytes) + " blocks" + describeWork(rows, blockBytes) + "\n");
            }
            line(
                    "  " + row.variant().label(mpi),
                    row.offloaded() ? "yes" : "no",
                    columns,
                    column -> row.figure(column.figure()).map(column.format()).orElse(""));
        }
        text.append('\n');
        columns.forEach(column -> text.append(
                String.format("  %-10s %s\n", column.heading(), column.meaning().replace("%s", mpi))));
    }

    /** Shows how close the calibration came, in each language. The transpose has a column for that. */
    private static String describeWork(List<Row> rows, long blockBytes) {
        return rows.stream()
                .filter(row -> row.workload().isOneCall() && row.blockBytes() == blockBytes)
                .filter(row -> row.variant() == row.variant().baselines().getFirst())
                .flatMap(row -> row.figure(Figure.WORK_US).stream()
                        .map(work -> (row.variant() == Variant.OPEN_MPI ? "; the work alone took " : ", in Java ")
                                + time(work.median())))
                .collect(joining());
    }

    private void line(String label, String offloaded, List<Column> columns, Function<Column, String> cell) {
        text.append(label)
                .repeat(' ', Math.max(1, LABEL_AND_OFFLOAD_WIDTH - label.length() - offloaded.length()))
                .append(offloaded);
        for (Column column : columns) {
            String content = cell.apply(column);
            text.repeat(' ', 1 + Math.max(0, column.width() - content.length())).append(content);
        }
        text.append('\n');
    }

    private static String timeWithRange(Quartiles us) {
        double percent = us.q3() == us.q1() ? 0 : 100 * (us.q3() - us.q1()) / Math.abs(us.median());
        String range = percent < 99.5 ? "(" + Math.round(percent) + "%)" : "(>99)";
        return String.format("%s %5s", time(us.median()), range);
    }
}
