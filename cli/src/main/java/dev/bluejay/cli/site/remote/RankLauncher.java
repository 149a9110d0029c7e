package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.run.RankScript;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** What starts a program's ranks on real hosts, by way of a script in each host's folder. */
public interface RankLauncher {
    String SCRIPT = "rank.sh";

    /** For a shell's arithmetic in that script, the rank's number among those of its host. */
    String localRank();

    /** The same for the count of those ranks. */
    String localSize();

    /**
     * The text of the script.
     *
     * @param chooseServer commands that set the variable which names the rank's server
     * @param results the folder in which ranks leave their files
     */
    String script(String chooseServer, RankScript ranks, Path results);

    ProcessBuilder command(RankScript ranks, Path folder);

    /** How many ranks the program has, given the names and lines of the files that are there so far. */
    int countRanks(Supplier<List<String>> results);
}
