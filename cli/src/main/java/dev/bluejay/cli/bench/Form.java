package dev.bluejay.cli.bench;

/** A way to write a report. */
public enum Form {
    TABLE;

    public String render(Report report) {
        return Table.render(report);
    }
}
