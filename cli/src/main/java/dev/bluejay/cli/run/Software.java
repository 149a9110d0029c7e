package dev.bluejay.cli.run;

import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.mpi.Launcher;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the hosts have, or the DPUs, and how their mpirun is started.
 *
 * @param mpirunArguments the user's own
 */
public record Software(Installation installation, Launcher launcher, List<String> mpirunArguments) {
    public String mpirun() {
        return launcher.command();
    }

    public Dialect dialect() {
        return launcher.dialect();
    }

    /** Whether mpirun is told to place ranks otherwise than by filling the hosts in order. */
    public boolean choosesMapping() {
        return dialect().choosesMapping(mpirunArguments);
    }

    public Stream<String> variablesSetByMpirun() {
        return dialect().variablesSetBy(mpirunArguments);
    }

    public boolean hasOption(String regex) {
        return mpirunArguments.stream().anyMatch(word -> word.matches("--?(" + regex + ")(=.*)?"));
    }
}
