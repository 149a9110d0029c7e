package dev.bluejay.cluster.harness;

import java.nio.file.Path;

/** The project's files, as the build has left them. */
public final class Checkout {
    public static final Path ROOT = Path.of(System.getProperty("bluejay.checkout", ".."))
            .toAbsolutePath()
            .normalize();
    public static final Path INSTALLATION = ROOT.resolve("cli/target/bluejay");
    public static final Path TEST_CLASSES = ROOT.resolve("test-cluster/target/test-classes");

    private Checkout() {}

    public static String script(String name) {
        return ROOT.resolve("scripts").resolve(name).toString();
    }
}
