package dev.bluejay.cli.shell;

import static dev.bluejay.cli.shell.LaunchException.attempt;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds this machine's programs, and asks them questions. */
public final class Programs {
    private static final int MOST_ANSWER_BYTES = 1 << 20;

    private Programs() {}

    /** Where the PATH says to look for a program. */
    public static Stream<Path> onPath(String name) {
        return onPath(name, searchPath());
    }

    public static String searchPath() {
        return RawText.environment().getOrDefault("PATH", "");
    }

    /** As a shell would. */
    public static Optional<Path> find(String name) {
        return find(name, searchPath(), Path.of(""));
    }

    /** As a shell would that has this PATH, and is in this folder. */
    public static Optional<Path> find(String name, String searchPath, Path folder) {
        return (name.contains("/") ? Stream.of(RawText.path(name)) : onPath(name, searchPath))
                .map(folder::resolve)
                .filter(Programs::isProgram)
                .findFirst();
    }

    private static Stream<Path> onPath(String name, String searchPath) {
        return Stream.of(searchPath.split(":", -1))
                .map(folder -> RawText.path(folder).resolve(RawText.path(name)));
    }

    public static boolean isProgram(Path path) {
        return Files.isRegularFile(path) && Files.isExecutable(path);
    }

    public static boolean isCompiled(Path program) {
        try (InputStream start = Files.newInputStream(program)) {
            return new String(start.readNBytes(4), UTF_8).equals("\177ELF");
        } catch (IOException _) {
            return false;
        }
    }

    /** With every link followed, if the file exists. */
    public static Optional<Path> realPath(Path file) {
        try {
            return Optional.of(file.toRealPath());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** What a command prints, errors too. It gets no input, and a minute. */
    public static String ask(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(
                        RawText.startable(Shell.concat(List.of("timeout", "-k", "1", "60"), command)))
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true);
        builder.environment().remove("LD_PRELOAD");
        return attempt("run " + command.getFirst(), () -> {
            try (InputStream output = builder.start().getInputStream()) {
                return new String(output.readNBytes(MOST_ANSWER_BYTES), UTF_8);
            }
        });
    }
}
