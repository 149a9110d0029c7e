package dev.bluejay.cli.bench;

import dev.bluejay.cli.output.Outputs;

/** A way to write a report. */
public enum Format implements Outputs.Form<Report> {
    TABLE,
    JSON,
    CSV,
    PLOT;

    @Override
    public String render(Report report) {
        return switch (this) {
            case TABLE -> Table.render(report);
            case JSON -> report.toTree().toPrettyString() + "\n";
            case CSV -> Csv.render(report.toTree());
            case PLOT -> Chart.render(report);
        };
    }
}
