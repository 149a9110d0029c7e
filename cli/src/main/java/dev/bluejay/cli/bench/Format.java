package dev.bluejay.cli.bench;

/** A way to write a report. */
public enum Format {
    TABLE,
    JSON,
    CSV,
    PLOT;

    String render(Report report) {
        return switch (this) {
            case TABLE -> Table.render(report);
            case JSON -> report.toTree().toPrettyString() + "\n";
            case CSV -> Csv.render(report.toTree());
            case PLOT -> Chart.render(report);
        };
    }
}
