package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of a Bluejay, on this machine or another. */
public record Installation(Path home, Path java) {
    private static final Pattern JAVA_VERSION = Pattern.compile("JAVA_VERSION=\"([0-9]{1,3})");

    public static Installation running() {
        String home = System.getProperty("bluejay.home");
        if (home == null) {
            throw new LaunchException("start Bluejay through its bin/bluejay, which says where it is installed");
        }
        return new Installation(Path.of(home), programJava(Path.of(home)));
    }

    /** The first line of {@code bluejay --version}. */
    public static String version() {
        return "bluejay " + Installation.class.getPackage().getImplementationVersion();
    }

    /** The same under another prefix. A Java runtime that belongs to it moves along. */
    public Installation at(Path prefix) {
        return new Installation(prefix, move(java, prefix));
    }

    public Path jar(String name) {
        return home.resolve("lib", name + ".jar");
    }

    public Path bench() {
        return home.resolve("libexec", "bluejay-bench");
    }

    /** A shell script that prints the command for Open MPI's mpirun, whatever comes first on the PATH. */
    public Path openMpiFinder() {
        return home.resolve("libexec", "which-open-mpi");
    }

    /** A site's defaults, if it has any. */
    public Path siteOptions() {
        return home.resolve("etc", "site.options");
    }

    public Path slurmProlog() {
        return home.resolve("libexec", "slurm-prolog");
    }

    public Path slurmEpilog() {
        return home.resolve("libexec", "slurm-epilog");
    }

    public Path command() {
        return home.resolve("bin", "bluejay");
    }

    public Path hostLibrary() {
        return home.resolve("lib", "libbluejay.so");
    }

    /** What a program that uses the Java client needs on its class path. */
    List<Path> clientJars() {
        Stream<Path> ours = Stream.of("bluejay-client", "bluejay-protocol", "bluejay-transport", "protobuf-java")
                .map(this::jar);
        return Stream.concat(ours, mpiJar().map(jar -> running().move(jar, home)).stream())
                .toList();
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

    /** Whether this is an archive, whose command needs no other Java. */
    public static boolean hasOwnRuntime() {
        return ownJava().startsWith(running().home);
    }

    private static Path ownJava() {
        return Path.of(System.getProperty("java.home"), "bin", "java");
    }

    /**
     * The java for a user's program. An archive's runtime has only the modules that Bluejay uses, so it comes last,
     * after any that the user has of our version or later.
     */
    private static Path programJava(Path home) {
        Path own = ownJava();
        if (!own.startsWith(home)) {
            return own;
        }
        Map<String, String> environment = System.getenv();
        Stream<Path> named = Stream.of(
                Path.of(environment.getOrDefault("BLUEJAY_JAVA", "")),
                Path.of(environment.getOrDefault("JAVA_HOME", ""), "bin", "java"));
        return Stream.concat(named, Programs.onPath("java"))
                .filter(Installation::isRecentJava)
                .findFirst()
                .orElse(own);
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

    private Path move(Path file, Path prefix) {
        return file.startsWith(home) ? prefix.resolve(home.relativize(file)) : file;
    }
}
