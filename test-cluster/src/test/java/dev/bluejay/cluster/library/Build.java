package dev.bluejay.cluster.library;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bluejay.cluster.harness.Checkout;
import dev.bluejay.cluster.harness.Launch;
import dev.bluejay.cluster.harness.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A build of the library with the test programs that go with it. The Makefile makes each file at its first use.
 */
enum Build {
    SYSTEM,
    SANITIZED,
    OPENMPI5;

    private static final Path MODULE = Checkout.ROOT.resolve("test-cluster");
    private static final Path MPIRUN5 = Checkout.ROOT.resolve(".cache/openmpi5/bin/mpirun");
    private static final Set<String> MADE = ConcurrentHashMap.newKeySet();

    String program(String name) {
        return make(name);
    }

    String library() {
        return this == SYSTEM ? Checkout.INSTALLATION + "/lib/libbluejay.so" : make("lib/libbluejay.so");
    }

    /** A run that gives its program this build's library. The servers always use the machine's Open MPI. */
    Launch launch(int ranks, int nodes, String mode) {
        return switch (this) {
            case SYSTEM -> Launch.of(ranks, nodes).options("--mode", mode);
            // Its programs are linked with the library.
            case SANITIZED -> launchWithoutLibrary(ranks, nodes, mode);
            case OPENMPI5 -> launchWithoutLibrary(ranks, nodes, mode).program("env", "LD_PRELOAD=" + library());
        };
    }

    Launch launchWithoutLibrary(int ranks, int nodes, String mode) {
        Launch launch = Launch.of(ranks, nodes).options("--mode", mode, "--no-preload");
        return this == OPENMPI5 ? launch.options("--mpirun", MPIRUN5.toString()) : launch;
    }

    private String make(String file) {
        assumeTrue(
                this != OPENMPI5 || Files.isExecutable(MPIRUN5),
                "there is no Open MPI 5 in .cache: scripts/test installs it where there is micromamba");
        String target = "target/programs/" + name().toLowerCase(Locale.ROOT) + "/" + file;
        synchronized (this) {
            if (!MADE.contains(target)) {
                ProcessBuilder make = new ProcessBuilder("make", "--silent", "--jobs=2", target);
                Running.run(make.directory(MODULE.toFile()), Duration.ofMinutes(10))
                        .assertSucceeded();
                MADE.add(target);
            }
        }
        return MODULE.resolve(target).toString();
    }
}
