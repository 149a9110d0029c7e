package dev.bluejay.cli.mpi;

import dev.bluejay.cli.shell.Ssh;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The options and variables of one family of launchers. */
public sealed interface Dialect permits OpenMpi, Hydra {
    Dialect OPEN_MPI = new OpenMpi();
    Dialect HYDRA = new Hydra();

    /** The family of MPIs, in the words of a message. */
    String family();

    /** The names under which programs load the family's libmpi. */
    List<String> libraryNames();

    /** The names of its launchers, the likeliest first. */
    List<String> launcherNames();

    /** The variable with a rank's number among those of its host. */
    String localRankVariable();

    /** The variable with the count of those ranks. */
    String localSizeVariable();

    /**
     * The options that fill the hosts with ranks, in order.
     *
     * @param writeFile puts a text where the launcher can read it
     */
    List<String> place(int ranks, List<Slots> hosts, Function<String, Path> writeFile);

    /** Sets the launcher's variables so that the job keeps to the emulated nodes, and returns the options that do. */
    List<String> confine(Emulation emulation, Map<String, String> environment);

    /** The variables with which it reaches the named machines, and keeps its files in a folder on each. */
    Map<String, String> variablesToReach(List<String> names, Ssh ssh, Path folder);

    /** What the user's arguments and variables say of where ranks go. */
    Mapping mapping(Arguments arguments);
}
