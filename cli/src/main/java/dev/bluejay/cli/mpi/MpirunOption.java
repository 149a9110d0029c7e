package dev.bluejay.cli.mpi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Options of Open MPI's mpirun and of Hydra that are passed on. Both take any of them with one dash or two.
 *
 * @param names a regular expression, without the dashes
 * @param values how many words follow
 */
public record MpirunOption(String names, int values, List<Dialect> dialects) {
    private static final List<Dialect> OPEN_MPI = List.of(Dialect.OPEN_MPI);
    private static final List<Dialect> HYDRA = List.of(Dialect.HYDRA);

    /** These take NAME VALUE or NAME=VALUE. */
    private static final String HYDRA_VARIABLE = "g?env";

    private static final List<MpirunOption> ALL = List.of(
            new MpirunOption("map-by|bind-to|wdir|memory-alloc-kinds", 1, List.of(Dialect.OPEN_MPI, Dialect.HYDRA)),
            new MpirunOption("(no)?oversubscribe|by(node|slot|core)|pernode|bind-to-(core|socket)", 0, OPEN_MPI),
            new MpirunOption("use-hwthread-cpus|report-bindings|display-(map|devel-map|allocation)", 0, OPEN_MPI),
            new MpirunOption("(tag|timestamp)-output|merge-stderr-to-stdout|xml|v", 0, OPEN_MPI),
            new MpirunOption("(en|dis)able-recovery|continuous|get-stack-traces|report-state-on-timeout", 0, OPEN_MPI),
            new MpirunOption("allow-run-as-root|noprefix|leave-session-attached", 0, OPEN_MPI),
            new MpirunOption(
                    "N|nper(node|socket)|rank-by|rankfile|rf|cpu-(set|list)|cpus-per-(proc|rank)", 1, OPEN_MPI),
            new MpirunOption("x|wd|tune|am|stdin|timeout|output(-filename)?|display|runtime-options", 1, OPEN_MPI),
            new MpirunOption("mapby|bindto|rankby|ppr|with-ft|forward-signals|report-pid", 1, OPEN_MPI),
            new MpirunOption(Arguments.MCA, 2, OPEN_MPI),
            new MpirunOption(
                    "g?envall|l|prepend-rank|print-all-exitcodes|disable-auto-cleanup|rr|print-rank-map", 0, HYDRA),
            new MpirunOption("ppn|perhost|grr|membind|gpus-per-proc|iface|usize", 1, HYDRA),
            new MpirunOption("(prepend|outfile|errfile)-pattern", 1, HYDRA),
            new MpirunOption(HYDRA_VARIABLE, 2, HYDRA));

    /** By the options' names, why they cannot be honoured. */
    private static final Map<String, String> OBSTACLES = Map.of(
            "app|configfile", "join the programs with ':'",
            "g?env(none|list)", "ranks always get your variables",
            "launcher(-exec)?|bootstrap(-exec)?|rmk", "say how to reach machines with --ssh",
            "path", "put the folder on the PATH",
            "s|preload-(binary|files)|set-cwd-to-session-dir", "the program and its files must be on every host",
            "nolocal|skip-launch-node|default-hostfile", "name the hosts with --hostfile or -H");

    public static Optional<MpirunOption> named(String word) {
        return ALL.stream().filter(option -> is(word, option.names)).findFirst();
    }

    public static Optional<String> obstacleTo(String word) {
        return OBSTACLES.entrySet().stream()
                .filter(obstacle -> is(word, obstacle.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** How many words it takes, of which this is the first. */
    public int valuesFrom(String first) {
        return names.equals(HYDRA_VARIABLE) && first.contains("=") ? 1 : values;
    }

    /** The variables to which a launcher's arguments give values, with those. */
    public static Map<String, String> variablesSetBy(List<String> words) {
        Stream<String> listed =
                new Arguments(words).parameters("mca_base_env_list").flatMap(list -> Stream.of(list.split(";", -1)));
        Map<String, String> variables = new LinkedHashMap<>();
        listed.forEach(setting -> put(setting, variables));
        for (int index = 1; index < words.size(); index++) {
            String setting = words.get(index);
            if (is(words.get(index - 1), "x|set-env|" + HYDRA_VARIABLE)) {
                boolean apart = is(words.get(index - 1), HYDRA_VARIABLE) && !setting.contains("=");
                put(apart && index + 1 < words.size() ? setting + "=" + words.get(index + 1) : setting, variables);
            }
        }
        return variables;
    }

    private static void put(String setting, Map<String, String> variables) {
        String[] sides = setting.split("=", 2);
        if (sides.length == 2) {
            variables.put(sides[0], sides[1]);
        }
    }

    private static boolean is(String word, String names) {
        return word.matches("--?(" + names + ")");
    }
}
