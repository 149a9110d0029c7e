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
        return compile("mpicc", "examples/transpose.c", "transpose");
    }

    public String compileFortranExample() {
        return compile("mpif90", "examples/transpose.f90", "transpose");
    }

    /** Builds a loop of calls, whose source says what its arguments are. */
    public String compileLoop() {
        return compileProgram("loop");
    }

    public String compileProgram(String name) {
        return compile("mpicc", "test-cluster/src/test/resources/programs/" + name + ".c", name);
    }

    private String compile(String wrapper, String source, String name) {
        String program = Checkout.newFolder().resolve(name).toString();
        ProcessBuilder compiler = new ProcessBuilder(
                "env",
                "OMPI_CC=cc",
                "MPICH_CC=cc",
                tool(wrapper).toString(),
                "-g",
                "-o",
                program,
                Checkout.ROOT.resolve(source).toString(),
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
