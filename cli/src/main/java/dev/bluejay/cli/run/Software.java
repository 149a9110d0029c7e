package dev.bluejay.cli.run;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the hosts have, or the DPUs, and how their mpirun is started.
 *
 * @param mpirun a path, or a name on the PATH
 * @param mpirunArguments the user's own
 */
public record Software(Installation installation, String mpirun, List<String> mpirunArguments) {
    /** Whether mpirun is told to place ranks otherwise than by filling the hosts in order. */
    public boolean choosesMapping() {
        return hasOption("map-?by|rank-?by|by-?node|N|n?per(node|socket)|rankfile|rf")
                || Stream.concat(mpirunArguments.stream(), System.getenv().keySet().stream())
                        .anyMatch(word -> word.matches("(.*_MCA_)?rmaps_.*(mapping|ranking|rank_file).*"));
    }

    /** The names in the user's {@code -x NAME=VALUE}. */
    public Stream<String> variablesSetByMpirun() {
        return IntStream.range(1, mpirunArguments.size())
                .filter(index -> mpirunArguments.get(index - 1).equals("-x"))
                .mapToObj(mpirunArguments::get)
                .filter(setting -> setting.contains("="))
                .map(setting -> setting.substring(0, setting.indexOf('=')));
    }

    public boolean hasOption(String regex) {
        return mpirunArguments.stream().anyMatch(word -> word.matches("--?(" + regex + ")(=.*)?"));
    }
}
