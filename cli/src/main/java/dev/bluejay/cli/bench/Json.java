package dev.bluejay.cli.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;

/** The report as one JSON object. A result has only the figures that its workload measures. */
final class Json {
    private Json() {}

    static String render(Report report) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
            json.writeStartObject();
            json.writeStringField("call", report.call());
            json.writeStringField("transport", report.transport());
            json.writeStringField("placement", report.placement());
            json.writeStringField("dpus", report.dpus());
            json.writeStringField("mode", report.mode());
            json.writeNumberField("warm_up_calls", report.warmUpCalls());
            json.writeArrayFieldStart("results");
            for (Row row : report.rows()) {
                write(json, row);
            }
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text + "\n";
    }

    private static void write(JsonGenerator json, Row row) throws IOException {
        json.writeStartObject();
        json.writeStringField("workload", Report.key(row.workload()));
        json.writeNumberField("block_bytes", row.blockBytes());
        json.writeStringField("contender", Report.key(row.variant()));
        json.writeNumberField("samples", row.samples());
        json.writeBooleanField("offloaded", row.offloaded());
        for (Map.Entry<Figure, Quartiles> figure : row.figures().entrySet()) {
            json.writeObjectFieldStart(Report.key(figure.getKey()));
            json.writeNumberField("median", Report.decimal(figure.getValue().median()));
            json.writeNumberField("q1", Report.decimal(figure.getValue().lowerQuartile()));
            json.writeNumberField("q3", Report.decimal(figure.getValue().upperQuartile()));
            json.writeEndObject();
        }
        json.writeEndObject();
    }
}
