package dev.bluejay.cli.bench;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** The report as CSV. Every line repeats the conditions, so that the files of several runs can be joined. */
final class Csv {
    private record Column(String heading, Function<Row, Object> value) {}

    private Csv() {}

    static String render(Report report) {
        List<Column> columns = columns(report);
        StringBuilder text = new StringBuilder(line(columns, Column::heading));
        for (Row row : report.rows()) {
            text.append(line(columns, column -> column.value().apply(row).toString()));
        }
        return text.toString();
    }

    private static List<Column> columns(Report report) {
        List<Column> columns = new ArrayList<>(List.of(
                new Column("workload", row -> Report.key(row.workload())),
                new Column("block_bytes", Row::blockBytes),
                new Column("contender", row -> Report.key(row.variant())),
                new Column("samples", Row::samples),
                new Column("offloaded", Row::offloaded)));
        for (Figure figure : Figure.values()) {
            columns.add(column(figure, "", Quartiles::median));
            columns.add(column(figure, "_q1", Quartiles::lowerQuartile));
            columns.add(column(figure, "_q3", Quartiles::upperQuartile));
        }
        columns.addAll(List.of(
                new Column("call", _ -> report.call()),
                new Column("transport", _ -> report.transport()),
                new Column("dpus", _ -> report.dpus()),
                new Column("mode", _ -> report.mode()),
                new Column("warm_up_calls", _ -> report.warmUpCalls()),
                new Column("placement", _ -> report.placement())));
        return columns;
    }

    private static Column column(Figure figure, String suffix, ToDoubleFunction<Quartiles> part) {
        return new Column(
                Report.key(figure) + suffix,
                row -> row.figure(figure)
                        .map(quartiles ->
                                Report.decimal(part.applyAsDouble(quartiles)).toPlainString())
                        .orElse(""));
    }

    private static String line(List<Column> columns, Function<Column, String> cell) {
        return columns.stream().map(cell).map(Csv::quote).collect(joining(",", "", "\n"));
    }

    private static String quote(String cell) {
        return cell.matches("[^,\"\r\n]*") ? cell : '"' + cell.replace("\"", "\"\"") + '"';
    }
}
