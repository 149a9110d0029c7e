package dev.bluejay.cli.mpi;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Programs;
import dev.bluejay.cli.shell.RawText;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The MPI that a program would load.
 *
 * @param library none if this machine lacks it, as a login node may
 */
record LinkedMpi(Path program, Dialect dialect, Optional<Path> library) {
    private static final Pattern LDD_LINE = Pattern.compile("(?m)^\\s*(libmpi\\S+) => (?:(.+) \\(0x\\w+\\)|.*)$");

    /** From PREFIX/lib/x86_64-linux-gnu/openmpi/lib/libmpi.so, the deepest that is known, up to PREFIX. */
    private static final int MOST_LEVELS = 5;

    /** None for a script, or a program that loads its MPI later. */
    static Optional<LinkedMpi> of(Path program) {
        if (!Programs.isCompiled(program)) {
            return Optional.empty();
        }
        return LDD_LINE.matcher(Programs.ask(List.of("ldd", RawText.nameOf(program))))
                .results()
                .flatMap(line -> Stream.of(Dialect.OPEN_MPI, Dialect.HYDRA)
                        .filter(dialect -> dialect.libraryNames().contains(line.group(1)))
                        .map(dialect -> new LinkedMpi(program, dialect, fileOf(line))))
                .findFirst();
    }

    /** Keeps the usual one unless that is known to be another MPI's, and this MPI has a better one. */
    Launcher chooseLauncher(Launcher usual) {
        boolean sameFamily = usual.dialect().equals(dialect)
                && Programs.find(usual.command()).isPresent();
        if (sameFamily && (usual.library().isEmpty() || usual.library().equals(library))) {
            return usual;
        }
        Optional<Launcher> own = ofFamily(besideLibrary())
                .filter(launcher -> launcher.library().equals(library))
                .findFirst();
        return own.or(() -> sameFamily ? Optional.of(usual) : ofFamily(onPath()).findFirst())
                .orElseThrow(() -> new LaunchException(program + " uses " + dialect.family()
                        + ", but no mpirun of that MPI is on the PATH or beside its library; name it with --mpirun"));
    }

    private Stream<Path> besideLibrary() {
        return library.stream()
                .flatMap(file -> Stream.iterate(file.getParent(), Objects::nonNull, Path::getParent))
                .limit(MOST_LEVELS)
                .flatMap(prefix -> dialect.launcherNames().stream().map(name -> prefix.resolve("bin", name)));
    }

    private Stream<Path> onPath() {
        return dialect.launcherNames().stream().flatMap(Programs::onPath);
    }

    private Stream<Launcher> ofFamily(Stream<Path> files) {
        return files.filter(Programs::isProgram)
                .map(file -> Launcher.named(file.toAbsolutePath().toString()))
                .filter(launcher -> launcher.dialect().equals(dialect));
    }

    private static Optional<Path> fileOf(MatchResult line) {
        return Optional.ofNullable(line.group(2)).map(Path::of).flatMap(Programs::realPath);
    }
}
