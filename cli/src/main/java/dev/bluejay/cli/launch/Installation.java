package dev.bluejay.cli.launch;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The files of the Bluejay that is running. */
public final class Installation {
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

    static Path java() {
        return Path.of(System.getProperty("java.home"), "bin", "java");
    }

    /** What a program that uses the Java client needs on its class path. */
    static List<Path> clientJars() {
        return Stream.of("bluejay-client", "bluejay-protocol", "bluejay-transport", "protobuf-java", "mpi")
                .map(Installation::jar)
                .toList();
    }

    private static Path home() {
        String home = System.getProperty("bluejay.home");
        if (home == null) {
            throw new LaunchException("start Bluejay through its bin/bluejay, which says where it is installed");
        }
        return Path.of(home);
    }
}
