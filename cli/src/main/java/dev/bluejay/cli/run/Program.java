package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The user's MPI program. */
public final class Program {
    private final RankScript script;
    private final boolean preload;

    private Program(RankScript script, boolean preload) {
        this.script = script;
        this.preload = preload;
    }

    /** Looks the program up as mpirun would, so that a mistake shows before any server has started. */
    public static Program find(List<String> command, Software software, boolean preload) {
        String mpirun = software.mpirun();
        if (onPath(mpirun).isEmpty()) {
            throw new LaunchException("cannot find " + mpirun + "; install Open MPI, or put it on the PATH");
        }
        String name = command.getFirst();
        if (name.equals("java")) {
            return new Program(
                    JavaCommand.script(software.installation(), command.subList(1, command.size()), System.getenv()),
                    preload);
        }
        List<String> resolved = new ArrayList<>(command);
        if (onPath(name).isEmpty()) {
            if (!isProgram(Path.of(name))) {
                String why = Files.exists(Path.of(name)) ? "it is not an executable file" : "there is no such program";
                throw new LaunchException("cannot run " + name + ": " + why);
            }
            resolved.set(0, "./" + name);
        }
        return new Program(new RankScript(Map.of(), resolved), preload);
    }

    /** A program of the hosts' Bluejay, which this machine may have elsewhere. It gets the library preloaded. */
    public static Program helper(String name, List<String> arguments, Software software) {
        List<String> command = new ArrayList<>(arguments);
        command.addFirst(software.installation().helper(name).toString());
        return new Program(new RankScript(Map.of(), command), true);
    }

    /** The same program with a variable set for its ranks, unless the user has set it. */
    public Program withDefault(String name, String value) {
        return System.getenv(name) != null ? this : new Program(script.with(name, value), preload);
    }

    /** LD_PRELOAD cannot hold a path with a space, and the installation's may have one. So the library is a link. */
    public RankScript script(Supplier<Path> library) {
        return preload ? script.with(RankScript.PRELOAD, library.get().toString()) : script;
    }

    private static Optional<Path> onPath(String name) {
        Stream<Path> candidates = name.contains("/")
                ? Stream.of(Path.of(name))
                : Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                        .map(folder -> Path.of(folder, name));
        return candidates.filter(Program::isProgram).findFirst();
    }

    private static boolean isProgram(Path path) {
        return Files.isRegularFile(path) && Files.isExecutable(path);
    }
}
