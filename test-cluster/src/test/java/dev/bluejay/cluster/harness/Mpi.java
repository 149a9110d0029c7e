package dev.bluejay.cluster.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The MPIs that scripts/test installs. A test that asks for a missing one is skipped. */
public enum Mpi {
    OPEN_MPI("/usr/bin", ".openmpi"),
    OPEN_MPI_5(".cache/openmpi5/bin", ""),
    MPICH("/usr/bin", ".mpich"),
    MPICH_5(".cache/mpich5/bin", "");

    private final String folder;
    private final String suffix;

    Mpi(String folder, String suffix) {
        this.folder = folder;
        this.suffix = suffix;
    }

    public String mpirun() {
        return tool("mpirun").toString();
    }

    public String mpicc() {
        return tool("mpicc").toString();
    }

    /** Builds examples/transpose.c, in a folder of its own. */
    public String compileExample() {
        String program = Checkout.newFolder().resolve("transpose").toString();
        ProcessBuilder compiler = new ProcessBuilder(
                "env",
                "OMPI_CC=cc",
                "MPICH_CC=cc",
                mpicc(),
                "-o",
                program,
                Checkout.ROOT.resolve("examples/transpose.c").toString(),
                "-Wl,-rpath," + tool("mpicc").resolveSibling("../lib"));
        Running.run(compiler, Duration.ofMinutes(2)).assertSucceeded();
        return program;
    }

    private Path tool(String name) {
        Path tool = Checkout.ROOT.resolve(folder).resolve(name + suffix);
        assumeTrue(Files.isExecutable(tool), "there is no " + tool + ": scripts/test --all installs it");
        return tool;
    }
}
