package dev.bluejay.cluster.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The project's files, as the build has left them. */
public final class Checkout {
    public static final Path ROOT = Path.of(System.getProperty("bluejay.checkout", ".."))
            .toAbsolutePath()
            .normalize();
    public static final Path INSTALLATION = ROOT.resolve("cli/target/bluejay");
    public static final Path TEST_CLASSES = ROOT.resolve("test-cluster/target/test-classes");
    public static final String JAVA = System.getProperty("java.home") + "/bin/java";

    private Checkout() {}

    public static String script(String name) {
        return ROOT.resolve("scripts").resolve(name).toString();
    }

    /** An empty folder, which goes with the next clean build. */
    static Path newFolder() {
        try {
            return Files.createTempDirectory(Files.createDirectories(ROOT.resolve("test-cluster/target/tmp")), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Path> list(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
