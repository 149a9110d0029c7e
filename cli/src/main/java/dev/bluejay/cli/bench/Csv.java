package dev.bluejay.cli.bench;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The report as CSV. Every line repeats the conditions, so that the files of several runs can be joined. */
final class Csv {
    private static final List<String> ROW = List.of("workload", "block_bytes", "contender", "samples", "offloaded");
    private static final List<String> RUN = List.of("call", "transport", "dpus", "mode", "warm_up_calls", "placement");

    private Csv() {}

    static String render(JsonNode report) {
        Map<String, Function<JsonNode, JsonNode>> columns = new LinkedHashMap<>();
        ROW.forEach(field -> columns.put(field, row -> row.path(field)));
        Stream.of(Figure.values()).filter(not(Figure::isOfPersistentOnly)).forEach(figure -> add(columns, figure));
        RUN.forEach(field -> columns.put(field, _ -> report.path(field)));
        columns.put("route", row -> row.path("route"));
        columns.put("mpi", _ -> report.path("mpi"));
        // Readers may count on the places of the columns above.
        Stream.of(Figure.values()).filter(Figure::isOfPersistentOnly).forEach(figure -> add(columns, figure));
        return render(report, columns);
    }

    private static void add(Map<String, Function<JsonNode, JsonNode>> columns, Figure figure) {
        columns.put(figure.key(), row -> row.path(figure.key()).path("median"));
        columns.put(figure.key() + "_q1", row -> row.path(figure.key()).path("q1"));
        columns.put(figure.key() + "_q3", row -> row.path(figure.key()).path("q3"));
    }

    /** A line for each of the report's results. */
    static String render(JsonNode report, Map<String, Function<JsonNode, JsonNode>> columns) {
        StringBuilder text = new StringBuilder(line(columns.keySet().stream()));
        for (JsonNode row : report.path("results")) {
            text.append(
                    line(columns.values().stream().map(cell -> cell.apply(row).asText(""))));
        }
        return text.toString();
    }

    private static String line(Stream<String> cells) {
        return cells.map(cell -> cell.matches("[^,\"\r\n]*") ? cell : '"' + cell.replace("\"", "\"\"") + '"')
                .collect(joining(",", "", "\n"));
    }
}
