package dev.bluejay.cluster.soak;

import dev.bluejay.cluster.harness.Checkout;
import java.nio.file.Path;
import java.util.List;

/**
 * The two kinds of rank. They cannot share a job, since each library begins with collectives of its own on the world.
 */
enum Client {
    C("C"),
    JAVA("Java");

    private static final Path BUILD = Checkout.ROOT.resolve("test-cluster/target/soak");

    private final String title;

    Client(String title) {
        this.title = title;
    }

    /** The end of the command line of {@code bluejay run}, less the rank's arguments. */
    List<String> program() {
        return switch (this) {
            case C -> List.of("--", BUILD.resolve("rank").toString());
            // A small heap, touched at the start, keeps the resident size flat, and a leak in it ends in an error.
            case JAVA ->
                List.of(
                        "--no-preload",
                        "--",
                        "java",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Xms24m",
                        "-Xmx24m",
                        "-XX:+AlwaysPreTouch",
                        "-XX:TrimNativeHeapInterval=200",
                        "-cp",
                        BUILD.resolve("classes").toString(),
                        JavaRank.class.getName());
        };
    }

    String title() {
        return title;
    }
}
