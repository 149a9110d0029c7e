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

/** The test programs as one MPI builds them. The Makefile makes each file at its first use. */
enum Build {
    SYSTEM,
    SANITIZED,
    OPENMPI5,
    MPICH,
    MPICH5;

    private static final Path MODULE = Checkout.ROOT.resolve("test-cluster");
    private static final Set<String> MADE = ConcurrentHashMap.newKeySet();

    String program(String name) {
        return make(name);
    }

    String library() {
        return this == SANITIZED ? make("lib/libbluejay.so") : Checkout.INSTALLATION + "/lib/libbluejay.so";
    }

    boolean isMpich() {
        return this == MPICH || this == MPICH5;
    }

    /** A program of this MPI, which must be one from conda-forge. */
    String fromConda(String program) {
        Path path = Checkout.ROOT.resolve(".cache/" + name().toLowerCase(Locale.ROOT) + "/bin/" + program);
        assumeTrue(
                Files.isExecutable(path), "there is no " + path + ": scripts/test --all installs it with micromamba");
        return path.toString();
    }

    /** The launcher finds the program's MPI. The servers always use the machine's Open MPI. */
    Launch launch(int ranks, int nodes, String mode) {
        // The sanitized programs are linked with their library.
        return this == SANITIZED
                ? launchWithoutLibrary(ranks, nodes, mode)
                : Launch.of(ranks, nodes).options("--mode", mode);
    }

    Launch launchWithoutLibrary(int ranks, int nodes, String mode) {
        return Launch.of(ranks, nodes).options("--mode", mode, "--no-preload");
    }

    private String make(String file) {
        if (this == OPENMPI5 || this == MPICH5) {
            fromConda("mpicc");
        }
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
