package dev.bluejay.cli.site.slurm;

import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.remote.RankLauncher;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * Starts the ranks with the user's own srun line, which stays as it is and need not be understood. Their script is a
 * task prolog: it prints the variables that Slurm is to give them.
 *
 * @param options what comes before the program's words, which may begin with more
 */
public record Srun(Installation onHosts, List<String> options) implements RankLauncher {
    public static final String COMMAND = "srun";

    private static final String PROLOG = "SLURM_TASK_PROLOG";

    /** Variables with this prefix reach the tasks whatever {@code --export} says. */
    private static final String FOLDER = "SLURM_BLUEJAY_FOLDER";

    /** What the script sets besides the variables of the ranks. */
    private static final List<String> FROM_THE_SITE =
            List.of("BJ_RUN_FOLDER", "BLUEJAY_SERVERS", "BLUEJAY_SERVER_NUMBERS");

    /** Refuses words that would displace the prolog. srun takes any abbreviation that is unambiguous. */
    public static void check(List<String> words) {
        if (words.stream().anyMatch(word -> word.matches("(?s)--task-p(r(o(l(og?)?)?)?)?(=.*)?"))) {
            throw new LaunchException(
                    "--task-prolog would displace Bluejay's own; name yours in " + PROLOG + ", and both will run");
        }
    }

    @Override
    public String localRank() {
        return "SLURM_LOCALID";
    }

    /** The variable lists the node's tasks. */
    @Override
    public String localSize() {
        return "$(IFS=,; set -- $SLURM_GTIDS; echo $#)";
    }

    @Override
    public String script(String chooseServer, RankScript ranks, Path results) {
        List<String> names =
                Shell.concat(FROM_THE_SITE, List.copyOf(ranks.variables().keySet()));
        String print = "for name; do eval \"value=\\${$name-}\"; printf 'export %s=%s\\n' $name \"$value\"; done";
        RankScript printer =
                new RankScript(ranks.variables(), Shell.concat(List.of("/bin/sh", "-c", print, "sh"), names));
        return "printf 'unset %s\\n' " + PROLOG + " " + FOLDER + "\n" + runUsersProlog()
                + ": >" + Shell.quote(results.toString()) + "/task-$SLURM_PROCID\n"
                + chooseServer + printer.text();
    }

    @Override
    public ProcessBuilder command(RankScript ranks, Path folder) {
        ProcessBuilder srun = new ProcessBuilder(Shell.concat(List.of(COMMAND), options, ranks.command()));
        srun.environment().put(PROLOG, onHosts.slurmProlog().toString());
        srun.environment().put(FOLDER, folder.toString());
        return srun;
    }

    @Override
    public int countRanks(Supplier<List<String>> results) {
        return (int) results.get().stream()
                .filter(line -> line.matches("task-[0-9]+"))
                .count();
    }

    /** A library that it preloads must stay, beside ours. */
    private static String runUsersProlog() {
        String prolog = System.getenv().getOrDefault(PROLOG, "");
        return prolog.isEmpty() ? "" : """
                said=$(%s) || exit
                printf '%%s\\n' "$said"
                preload=$(printf '%%s\\n' "$said" | sed -n 's/^export LD_PRELOAD=//p' | tail -n 1)
                [ -z "$preload" ] || export LD_PRELOAD="$preload"
                """.formatted(Shell.quote(prolog));
    }
}
