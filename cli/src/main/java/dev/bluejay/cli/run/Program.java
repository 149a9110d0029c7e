package dev.bluejay.cli.run;

import dev.bluejay.cli.shell.LaunchException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * The user's MPI program.
 *
 * @param preload whether its ranks get libbluejay.so
 */
public record Program(RankScript ranks, boolean preload) {
    /** Looks the program up as mpirun would, so that a mistake shows before any server has started. */
    public static Program find(List<String> command, Software software, boolean preload) {
        String mpirun = software.mpirun();
        if (!isOnPath(mpirun)) {
            throw new LaunchException("cannot find " + mpirun + "; install Open MPI, or put it on the PATH");
        }
        String name = command.getFirst();
        List<String> arguments = command.subList(1, command.size());
        if (name.equals("java")) {
            return new Program(JavaCommand.script(software.installation(), arguments), preload);
        }
        if (!isOnPath(name) && !isProgram(Path.of(name))) {
            String why = Files.exists(Path.of(name)) ? "it is not an executable file" : "there is no such program";
            throw new LaunchException("cannot run " + name + ": " + why);
        }
        return new Program(RankScript.of(isOnPath(name) ? name : "./" + name, arguments), preload);
    }

    /** The hosts' benchmark program, which this machine may have elsewhere. */
    public static Program bench(List<String> arguments, Software software) {
        return new Program(RankScript.of(software.installation().bench().toString(), arguments), true);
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

    private static boolean isOnPath(String name) {
        return name.contains("/")
                ? isProgram(Path.of(name))
                : Installation.onPath(name).anyMatch(Program::isProgram);
    }

    private static boolean isProgram(Path path) {
        return Files.isRegularFile(path) && Files.isExecutable(path);
    }
}
