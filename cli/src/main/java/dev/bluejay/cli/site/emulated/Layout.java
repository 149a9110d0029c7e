package dev.bluejay.cli.site.emulated;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.mpi.Dialect;
import dev.bluejay.cli.shell.Shell;
import java.util.List;

/** Which emulated node a rank is on, and so which server it has. */
sealed interface Layout {
    /** Shell commands that leave a rank's variable with the list that it is to take its server from. */
    String choose(String variable, List<String> servers);

    /** In consecutive runs, as the clients deal a list themselves. */
    record Even() implements Layout {
        @Override
        public String choose(String variable, List<String> servers) {
            return Shell.export(variable, String.join(",", servers));
        }
    }

    /** Wherever mpirun has put it, as the name of its namespace tells. */
    record ByHostName() implements Layout {
        @Override
        public String choose(String variable, List<String> servers) {
            String node = "$(read -r name </proc/sys/kernel/hostname; echo \"${name#" + Network.NODE_NAME + "}\")";
            return "export " + variable + "=\"" + pick(Shell.quote(servers), node) + "\"\n";
        }
    }

    /** To mpirun all nodes are one, so we have dealt the ranks out in its place. */
    record ByRank(List<Integer> nodes, Dialect dialect) implements Layout {
        @Override
        public String choose(String variable, List<String> servers) {
            String node =
                    pick(nodes.stream().map(String::valueOf).collect(joining(" ")), "$" + dialect.localRankVariable());
            return "export " + variable + "=\"" + pick(Shell.quote(servers), node) + "\"\n";
        }
    }

    private static String pick(String words, String index) {
        return "$(set -- " + words + "; shift " + index + "; printf %s \"$1\")";
    }
}
