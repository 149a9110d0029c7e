package dev.bluejay.cli.run;

import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.mpi.MpirunOption;
import dev.bluejay.cli.mpi.Section;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Programs;
import dev.bluejay.cli.shell.RawText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The user's MPI program.
 *
 * @param preload whether its ranks get libbluejay.so
 * @param files what the ranks run, as this machine has it
 */
public record Program(RankScript ranks, boolean preload, List<Path> files) {
    private static final String JAVA = "java";
    private static final String LIBRARY = "libbluejay.so";
    private static final String SETTINGS = "BLUEJAY_";

    public static Program find(List<String> command, Software software, boolean preload) {
        return findAll(List.of(Section.of(command)), software, preload);
    }

    /** Looks the programs up as mpirun would, so that a mistake shows before any server has started. */
    public static Program findAll(List<Section> sections, Software software, boolean preload) {
        if (Programs.find(software.mpirun()).isEmpty()) {
            throw new LaunchException("cannot find " + software.mpirun() + "; install Open MPI, or put it on the PATH");
        }
        RankScript ranks = RankScript.join(
                sections.stream().map(section -> scriptOf(section, software)).toList());
        List<Path> files = sections.stream()
                .map(section ->
                        isJava(section) ? Path.of(JAVA) : fileOf(section).orElseThrow())
                .toList();
        return new Program(ranks.with(settingsOf(sections)), preload, files);
    }

    /** The launcher of the MPI that the programs use. A script among them has no say. */
    public static Launcher chooseLauncher(List<Section> sections) {
        List<Launcher> launchers = sections.stream()
                .map(section -> isJava(section)
                        ? Launcher.ofOpenMpi()
                        : fileOf(section).map(Launcher::forProgram).orElseGet(Launcher::onPath))
                .toList();
        return launchers.stream()
                .filter(launcher -> !launcher.command().equals(Launcher.DEFAULT_NAME))
                .findFirst()
                .orElse(launchers.getFirst());
    }

    /** The hosts' benchmark program, which this machine may have elsewhere. It runs on the launcher's own libmpi. */
    public static Program bench(List<String> arguments, Software software) {
        RankScript ranks = RankScript.of(software.installation().bench().toString(), arguments)
                .with("BJ_BENCH_LIBMPI", String.join(":", software.launcher().libraryCandidates()));
        return new Program(ranks, true, List.of(software.installation().bench()));
    }

    /** Whether its ranks survive the loss of their servers. The Java client's do not. */
    boolean canDoWithoutServers() {
        return files.stream()
                .allMatch(file ->
                        !file.endsWith(JAVA) && (preload || preloadsItsOwnLibrary() || isLinkedToLibrary(file)));
    }

    /** A library that is the user's own may be too old for that. */
    boolean canStartBeforeServers() {
        return preload && !preloadsItsOwnLibrary();
    }

    private static boolean preloadsItsOwnLibrary() {
        return System.getenv().getOrDefault(RankScript.PRELOAD, "").contains(LIBRARY);
    }

    private static boolean isLinkedToLibrary(Path file) {
        return Programs.isCompiled(file)
                && Programs.ask(List.of("ldd", RawText.nameOf(file))).contains(LIBRARY);
    }

    /** The same program with a variable set for its ranks, unless the user has set it. */
    public Program withDefault(String name, String value) {
        return System.getenv(name) != null ? this : new Program(ranks.with(name, value), preload, files);
    }

    public Program on(Route route) {
        return new Program(ranks.with(Route.VARIABLE, route.label()), preload, files);
    }

    /** LD_PRELOAD cannot hold a path with a space, and the installation's may have one. So the library is a link. */
    public RankScript script(Supplier<Path> library) {
        return preload ? ranks.with(RankScript.PRELOAD, library.get().toString()) : ranks;
    }

    private static RankScript scriptOf(Section section, Software software) {
        String name = section.command().getFirst();
        List<String> arguments = section.command().subList(1, section.command().size());
        if (isJava(section)) {
            if (!software.dialect().equals(Dialect.OPEN_MPI)) {
                throw new LaunchException(
                        "a Java program needs Open MPI, but " + software.mpirun() + " is of the MPICH family");
            }
            return JavaCommand.script(software.installation(), arguments, section.folder());
        }
        if (fileOf(section).isEmpty()) {
            Path file = section.folder().resolve(RawText.path(name));
            String why = Files.exists(file) ? "it is not an executable file" : "there is no such program";
            String where = section.folder().toString().isEmpty() ? "" : " in " + section.folder();
            throw new LaunchException("cannot run " + name + where + ": " + why);
        }
        return RankScript.of(find(name, section).isPresent() ? name : "./" + name, arguments);
    }

    /** All ranks must decide alike, so Bluejay's variables hold for all programs, before whichever they stand. */
    private static Map<String, String> settingsOf(List<Section> sections) {
        Map<String, String> settings = new TreeMap<>();
        for (Section section : sections) {
            MpirunOption.variablesSetBy(section.options()).forEach((name, value) -> {
                if (name.matches(SETTINGS + "\\w+")
                        && !settings.computeIfAbsent(name, _ -> value).equals(value)) {
                    throw new LaunchException(name + " must be the same for all programs");
                }
            });
        }
        return settings;
    }

    private static boolean isJava(Section section) {
        return section.command().getFirst().equals(JAVA);
    }

    private static Optional<Path> fileOf(Section section) {
        String name = section.command().getFirst();
        return find(name, section).or(() -> name.startsWith("/") ? Optional.empty() : find("./" + name, section));
    }

    private static Optional<Path> find(String name, Section section) {
        return Programs.find(name, section.variable("PATH").orElseGet(Programs::searchPath), section.folder());
    }
}
