package dev.bluejay.cli.mpi;

import dev.bluejay.cli.shell.Programs;
import dev.bluejay.cli.shell.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An mpirun.
 *
 * @param command a path, or a name on the PATH
 */
public record Launcher(String command, Dialect dialect) {
    public static final String DEFAULT_NAME = "mpirun";

    private static final String HYDRA = "mpiexec.hydra";
    private static final String HYDRA_PROXY = "hydra_pmi_proxy";
    private static final Pattern HYDRA_VERSION = Pattern.compile("HYDRA|Intel\\(R\\) MPI");
    private static final List<String> LIBRARY_FOLDERS = List.of(
            "lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu",
            "lib64",
            "lib",
            "lib/release");

    /** One of this machine's. It counts as Open MPI's unless it shows itself to be Hydra. */
    public static Launcher named(String command) {
        boolean hydra = fileOf(command).filter(file -> isHydra(command, file)).isPresent();
        return new Launcher(command, hydra ? Dialect.HYDRA : Dialect.OPEN_MPI);
    }

    public static Launcher onPath() {
        return named(DEFAULT_NAME);
    }

    /** That of the first Open MPI on the PATH, as bin/bluejay has found it. */
    public static Launcher ofOpenMpi() {
        return new Launcher(System.getProperty("bluejay.mpirun", DEFAULT_NAME), Dialect.OPEN_MPI);
    }

    /** The PATH's, which may be a site's wrapper, unless the program is linked to another MPI. */
    public static Launcher forProgram(Path program) {
        Launcher usual = onPath();
        return LinkedMpi.of(program).map(mpi -> mpi.chooseLauncher(usual)).orElse(usual);
    }

    /** The start of its command line. Intel's mpirun is a script that calls the first Hydra on the PATH. */
    public List<String> words() {
        return fileOf(command)
                .filter(Launcher::isScriptBesideHydra)
                .map(script -> List.of("env", "PATH=" + script.getParent() + ":" + Programs.searchPath(), command))
                .orElseGet(() -> List.of(pastLinkToHydra()));
    }

    /** Hydra looks for its proxy beside the name by which it was called. */
    private String pastLinkToHydra() {
        boolean seesProxy = Programs.find(command)
                .filter(name -> Files.exists(name.resolveSibling(HYDRA_PROXY)))
                .isPresent();
        return fileOf(command)
                .filter(file -> !seesProxy && file.endsWith(HYDRA))
                .map(Path::toString)
                .orElse(command);
    }

    /** The libmpi that was installed with it. A wrapper's is not known. */
    public Optional<Path> library() {
        return fileOf(command).filter(file -> Programs.isCompiled(file) || isScriptBesideHydra(file)).stream()
                .flatMap(file -> LIBRARY_FOLDERS.stream().map(folder -> file.resolveSibling("../" + folder)))
                .flatMap(folder -> dialect.libraryNames().stream().map(folder::resolve))
                .flatMap(file -> Programs.realPath(file).stream())
                .findFirst();
    }

    /** What to try, in order, to load that libmpi on a host. */
    public List<String> libraryCandidates() {
        return Stream.concat(library().map(Path::toString).stream(), dialect.libraryNames().stream())
                .toList();
    }

    public String askVersion() {
        return Programs.ask(Shell.concat(words(), List.of("--version")));
    }

    private static Optional<Path> fileOf(String command) {
        return Programs.find(command).flatMap(Programs::realPath);
    }

    /** libexec/which-open-mpi makes the same choice for scripts. */
    private static boolean isHydra(String command, Path file) {
        if (Programs.isCompiled(file)) {
            return file.endsWith(HYDRA);
        }
        return HYDRA_VERSION
                .matcher(new Launcher(command, Dialect.HYDRA).askVersion())
                .find();
    }

    private static boolean isScriptBesideHydra(Path file) {
        return !Programs.isCompiled(file) && Files.exists(file.resolveSibling(HYDRA));
    }
}
