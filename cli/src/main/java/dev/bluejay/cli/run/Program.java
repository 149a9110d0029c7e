package dev.bluejay.cli.run;

import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The user's MPI program.
 *
 * @param preload whether its ranks get libbluejay.so
 */
public record Program(RankScript ranks, boolean preload) {
    private static final String JAVA = "java";
    private static final String LIBRARY = "libbluejay.so";

    /** Looks the program up as mpirun would, so that a mistake shows before any server has started. */
    public static Program find(List<String> command, Software software, boolean preload) {
        String mpirun = software.mpirun();
        if (Programs.find(mpirun).isEmpty()) {
            throw new LaunchException("cannot find " + mpirun + "; install Open MPI, or put it on the PATH");
        }
        String name = command.getFirst();
        List<String> arguments = command.subList(1, command.size());
        if (name.equals(JAVA)) {
            if (!software.dialect().equals(Dialect.OPEN_MPI)) {
                throw new LaunchException("a Java program needs Open MPI, but " + mpirun + " is of the MPICH family");
            }
            return new Program(JavaCommand.script(software.installation(), arguments), preload);
        }
        if (fileOf(name).isEmpty()) {
            String why = Files.exists(Path.of(name)) ? "it is not an executable file" : "there is no such program";
            throw new LaunchException("cannot run " + name + ": " + why);
        }
        return new Program(RankScript.of(Programs.find(name).isPresent() ? name : "./" + name, arguments), preload);
    }

    /** The launcher of the MPI that the named program uses. */
    public static Launcher chooseLauncher(String name) {
        return name.equals(JAVA)
                ? Launcher.ofOpenMpi()
                : fileOf(name).map(Launcher::forProgram).orElseGet(Launcher::onPath);
    }

    /** The hosts' benchmark program, which this machine may have elsewhere. It runs on the launcher's own libmpi. */
    public static Program bench(List<String> arguments, Software software) {
        RankScript ranks = RankScript.of(software.installation().bench().toString(), arguments)
                .with("BJ_BENCH_LIBMPI", String.join(":", software.launcher().libraryCandidates()));
        return new Program(ranks, true);
    }

    /** Whether its ranks survive the loss of their servers. The Java client's do not. */
    boolean canDoWithoutServers() {
        String name = ranks.command().getFirst();
        return !Path.of(name).endsWith(JAVA) && (preload || preloadsItsOwnLibrary() || isLinkedToLibrary(name));
    }

    /** A library that is the user's own may be too old for that. */
    boolean canStartBeforeServers() {
        return preload && !preloadsItsOwnLibrary();
    }

    private static boolean preloadsItsOwnLibrary() {
        return System.getenv().getOrDefault(RankScript.PRELOAD, "").contains(LIBRARY);
    }

    private static boolean isLinkedToLibrary(String name) {
        return fileOf(name)
                .filter(Programs::isCompiled)
                .map(file -> Programs.ask(List.of("ldd", file.toAbsolutePath().toString())))
                .filter(libraries -> libraries.contains(LIBRARY))
                .isPresent();
    }

    /** The same program with a variable set for its ranks, unless the user has set it. */
    public Program withDefault(String name, String value) {
        return System.getenv(name) != null ? this : new Program(ranks.with(name, value), preload);
    }

    public Program on(Route route) {
        return new Program(ranks.with(Route.VARIABLE, route.label()), preload);
    }

    /** LD_PRELOAD cannot hold a path with a space, and the installation's may have one. So the library is a link. */
    public RankScript script(Supplier<Path> library) {
        return preload ? ranks.with(RankScript.PRELOAD, library.get().toString()) : ranks;
    }

    private static Optional<Path> fileOf(String name) {
        return Programs.find(name).or(() -> Optional.of(Path.of(name)).filter(Programs::isProgram));
    }
}
