package dev.bluejay.cli.output;

import dev.bluejay.cli.shell.LaunchException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Where a report goes: in one form to standard output, and in others to files. */
public final class Outputs<R> {
    /** A way to write a report. */
    public interface Form<R> {
        String render(R report);
    }

    private static final Path STANDARD_OUTPUT = Path.of("-");

    private final Map<OutputFile, Form<R>> files = new LinkedHashMap<>();
    private final Form<R> table;
    private Form<R> printed;

    /** The table is printed unless another form is. */
    public Outputs(Form<R> table) {
        this.table = table;
        printed = table;
    }

    /** Refuses now what could not be written later. */
    public void add(Form<R> format, Path destination) {
        if (!destination.equals(STANDARD_OUTPUT)) {
            if (files.put(OutputFile.check(destination), format) != null) {
                throw new LaunchException("cannot write two forms to " + destination + "; give each its own file");
            }
        } else if (printsTable()) {
            printed = format;
        } else {
            throw new LaunchException("cannot write two forms to standard output; give one of them a file");
        }
    }

    public boolean printsTable() {
        return printed.equals(table);
    }

    /** Prints first, so that a disk that has filled up meanwhile does not cost the results. */
    public void write(R report, PrintStream out) {
        out.print(printed.render(report));
        files.forEach((file, format) -> file.write(format.render(report)));
        if (out.checkError()) {
            throw new LaunchException("cannot write to standard output");
        }
    }
}
