package dev.bluejay.cli.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of the Bluejay that is running. */
public final class Installation {
    private static final Pattern JAVA_VERSION = Pattern.compile("JAVA_VERSION=\"([0-9]{1,3})");

    private Installation() {}

    public static Path jar(String name) {
        return home().resolve("lib", name + ".jar");
    }

    public static Path helper(String name) {
        return home().resolve("libexec", name);
    }

    static Path command() {
        return home().resolve("bin", "bluejay");
    }

    static Path hostLibrary() {
        return home().resolve("lib", "libbluejay.so");
    }

    /**
     * The java for a user's program. An archive's runtime has only the modules that Bluejay uses, so it comes last,
     * after any that the user has of our version or later.
     */
    static Path java() {
        Path own = Path.of(System.getProperty("java.home"), "bin", "java");
        if (!own.startsWith(home())) {
            return own;
        }
        Map<String, String> environment = System.getenv();
        Stream<Path> named = Stream.of(
                Path.of(environment.getOrDefault("BLUEJAY_JAVA", "")),
                Path.of(environment.getOrDefault("JAVA_HOME", ""), "bin", "java"));
        Stream<Path> onPath =
                Stream.of(environment.getOrDefault("PATH", "").split(":", -1)).map(folder -> Path.of(folder, "java"));
        return Stream.concat(named, onPath)
                .filter(Installation::isRecentJava)
                .findFirst()
                .orElse(own);
    }

    /** What a program that uses the Java client needs on its class path. */
    static List<Path> clientJars() {
        Stream<Path> ours = Stream.of("bluejay-client", "bluejay-protocol", "bluejay-transport", "protobuf-java")
                .map(Installation::jar);
        return Stream.concat(ours, mpiJar().stream()).toList();
    }

    /** The mpi.jar that goes with this machine's Open MPI, if there is one. */
    public static Optional<Path> mpiJar() {
        return found("bluejay.mpi.jar");
    }

    /** Where libmpi is: that of the mpirun that started this process, or else of the one on the PATH. */
    public static Optional<Path> mpiFolder() {
        return found("bluejay.mpi.folder");
    }

    /** bin/bluejay leaves a property empty if it has found nothing. */
    private static Optional<Path> found(String property) {
        return Optional.of(System.getProperty(property, ""))
                .filter(path -> !path.isEmpty())
                .map(Path::of);
    }

    private static boolean isRecentJava(Path java) {
        try {
            Matcher version =
                    JAVA_VERSION.matcher(Files.readString(java.toRealPath().resolveSibling("../release")));
            return version.find()
                    && Integer.parseInt(version.group(1)) >= Runtime.version().feature();
        } catch (IOException _) {
            return false;
        }
    }

    private static Path home() {
        String home = System.getProperty("bluejay.home");
        if (home == null) {
            throw new LaunchException("start Bluejay through its bin/bluejay, which says where it is installed");
        }
        return Path.of(home);
    }
}
