package dev.bluejay.cli.run;

import static dev.bluejay.cli.shell.LaunchException.attempt;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the names and the lines of the tallies and profiles that ranks leave in a folder. */
public final class ResultFiles {
    private static final int MOST_FILE_MIB = 16;
    private static final String TOO_LARGE = "too large: ";

    private ResultFiles() {}

    public static List<String> read(Path folder) {
        return attempt("read the ranks' counts", () -> {
            List<String> lines = new ArrayList<>();
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, Files::isRegularFile)) {
                for (Path file : files) {
                    if (Files.size(file) > MOST_FILE_MIB << 20) {
                        throw tooLarge(file.getFileName().toString());
                    }
                    lines.add(file.getFileName().toString());
                    // A cause that was cut short, or a path, need not be valid UTF-8.
                    new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
                            .lines()
                            .forEach(lines::add);
                }
            }
            return lines;
        });
    }

    /** Does the same on another machine. Its output is for {@link #check}. */
    public static String command(String folder) {
        return "find " + Shell.quote(folder) + " -type f \\( -size +" + MOST_FILE_MIB + "M -printf '" + TOO_LARGE
                + "%f\\n' -o -printf '%f\\n' -exec cat {} + \\)";
    }

    public static List<String> check(List<String> lines) {
        for (String line : lines) {
            if (line.startsWith(TOO_LARGE)) {
                throw tooLarge(line.substring(TOO_LARGE.length()));
            }
        }
        return lines;
    }

    private static LaunchException tooLarge(String name) {
        return new LaunchException(
                "cannot read the ranks' file " + name + ": it is larger than the limit of " + MOST_FILE_MIB + " MiB");
    }
}
