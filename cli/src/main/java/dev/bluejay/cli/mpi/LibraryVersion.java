package dev.bluejay.cli.mpi;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The MPI that the benchmark's ranks have really loaded. */
public record LibraryVersion(String name, String number) {
    private static final Pattern LINE = Pattern.compile(
            "mpi-library ([A-Za-z][^,]*?)(?: Library| Version\\s*:| v(?=\\d)|\\s(?=\\d))\\s*([\\w.]*).*");

    /** Reads the line in which they pass on the start of {@code MPI_Get_library_version}. */
    public static Optional<LibraryVersion> parse(String line) {
        Matcher parts = LINE.matcher(line);
        return parts.matches()
                ? Optional.of(new LibraryVersion(parts.group(1).replace("(R)", ""), parts.group(2)))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return name + " " + number;
    }
}
