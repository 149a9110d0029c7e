package dev.bluejay.cli.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.bluejay.cli.output.Json;
import dev.bluejay.cli.output.Outputs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A way to write a sweep's report. */
public enum SweepFormat implements Outputs.Form<SweepReport> {
    TABLE,
    JSON,
    CSV;

    @Override
    public String render(SweepReport report) {
        return switch (this) {
            case TABLE -> SweepTable.render(report);
            case JSON -> Json.treeOf(report).toPrettyString() + "\n";
            case CSV -> csv(Json.treeOf(report));
        };
    }

    private static String csv(JsonNode report) {
        Map<String, Function<JsonNode, JsonNode>> columns = new LinkedHashMap<>();
        report.path("results")
                .path(0)
                .fieldNames()
                .forEachRemaining(field -> columns.put(field, row -> row.path(field)));
        for (JsonNode cost : report.path("wait_costs")) {
            String name = cost.path("call").asText() + "_" + cost.path("moment").asText() + "_added_ns";
            columns.put(name, _ -> cost.path("added_ns"));
        }
        List.of("seconds", "slices", "transport", "dpus", "mpi", "placement")
                .forEach(field -> columns.put(field, _ -> report.path(field)));
        return Csv.render(report, columns);
    }
}
