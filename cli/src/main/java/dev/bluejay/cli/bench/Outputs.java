package dev.bluejay.cli.bench;

import dev.bluejay.cli.shell.LaunchException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Where a report goes: in one form to standard output, and in others to files. */
public final class Outputs {
    private static final Path STANDARD_OUTPUT = Path.of("-");

    private final Map<OutputFile, Format> files = new LinkedHashMap<>();
    private Format printed = Format.TABLE;

    /** Refuses now what could not be written later. */
    public void add(Format format, Path destination) {
        if (!destination.equals(STANDARD_OUTPUT)) {
            if (files.put(OutputFile.check(destination), format) != null) {
                throw new LaunchException("cannot write two forms to " + destination + "; give each its own file");
            }
        } else if (printed == Format.TABLE) {
            printed = format;
        } else {
            throw new LaunchException("cannot write two forms to standard output; give one of them a file");
        }
    }

    /** Prints first, so that a disk that has filled up meanwhile does not cost the results. */
    public void write(Report report, PrintStream out) {
        out.print(printed.render(report));
        files.forEach((file, format) -> file.write(format.render(report)));
        if (out.checkError()) {
            throw new LaunchException("cannot write to standard output");
        }
    }
}
