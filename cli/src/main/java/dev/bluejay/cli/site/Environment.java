package dev.bluejay.cli.site;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.bluejay.cli.mpi.MpirunOption;
import dev.bluejay.cli.run.RankScript;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.RawText;
import dev.bluejay.cli.shell.Shell;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What becomes of the caller's variables. */
public final class Environment {
    /** These describe one machine, login or shell, or they are the business of mpirun. */
    private static final Pattern STAYS_HERE = Pattern.compile(
            "(OMPI|PMIX?|PRTE|SLURMD?|SSH|XDG|DBUS)_.*|BASH.*|HOST"
                    + "|MPI_LOCAL.*|HOSTNAME|DISPLAY|HOME|USER|LOGNAME|TMPDIR|KRB5CCNAME|PWD|OLDPWD|SHLVL|SHELLOPTS|E?UID|PPID|_");

    /** A launcher or a scheduler may set these for each host or rank, and then knows better. */
    private static final Pattern DEVICES =
            Pattern.compile("(CUDA|NVIDIA|ROCR|HIP)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ZE_AFFINITY_MASK");

    private static final Pattern FOR_SERVERS = Pattern.compile("BLUEJAY_(?!JAVA$|SITE$).*|OTEL_.*");
    private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_]\\w*");

    private Environment() {}

    /** Undoes what bin/bluejay has set for the JVM's sake. */
    public static void restoreLocale(Map<String, String> environment) {
        for (String name : List.of("LC_ALL", "MALLOC_ARENA_MAX")) {
            String original = System.getProperty("bluejay.original." + name);
            if (original != null) {
                environment.compute(name, (_, _) -> original.isEmpty() ? null : original);
            }
        }
    }

    /** Shell commands that give a rank on another machine the caller's variables. */
    public static String exportsForHosts(Software software) {
        return exports(STAYS_HERE.asMatchPredicate().negate(), software);
    }

    /** A DPU is another kind of machine, so it gets only what is addressed to servers. */
    public static String exportsForDpus(Software software) {
        return exports(FOR_SERVERS.asMatchPredicate(), software);
    }

    /** A shell drops variables with names such as {@code a.b}, so they are put back behind it. */
    public static RankScript withOddNames(RankScript script, Software software) {
        Map<String, String> variables = RawText.environment();
        variables.keySet().removeIf(STAYS_HERE.asMatchPredicate());
        variables.putAll(MpirunOption.variablesSetBy(software.arguments().words()));
        variables.keySet().removeIf(SHELL_NAME.asMatchPredicate());
        List<String> settings = variables.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
        // Without nice, env would take a program with an equals sign in its name for one more of them.
        return settings.isEmpty()
                ? script
                : script.through(Shell.concat(List.of("env", "--"), settings, List.of("nice", "-n", "0", "--")));
    }

    /**
     * The variables that an option's words name: {@code NAME=VALUE}, or the caller's own by {@code NAME} or
     * {@code PREFIX*}. A later word overrides an earlier one.
     */
    public static Map<String, String> choose(String option, List<String> words, Map<String, String> own) {
        Map<String, String> chosen = new TreeMap<>();
        for (String word : words) {
            String[] sides = word.split("=", 2);
            boolean isPrefix = sides.length == 1 && word.endsWith("*");
            String name = isPrefix ? word.substring(0, word.length() - 1) : sides[0];
            if (!SHELL_NAME.matcher(name).matches()) {
                throw new LaunchException(option + " takes NAME, NAME=VALUE or PREFIX*, but not " + Shell.quote(word));
            }
            if (isPrefix) {
                own.keySet().stream()
                        .filter(SHELL_NAME.asMatchPredicate().and(each -> each.startsWith(name)))
                        .forEach(each -> chosen.put(each, own.get(each)));
            } else if (sides.length == 2 || own.containsKey(name)) {
                chosen.put(name, sides.length == 2 ? sides[1] : own.get(name));
            } else {
                throw new LaunchException(option + " names " + name + ", which is not set");
            }
        }
        return chosen;
    }

    /** Keeps an mpirun from seeing Slurm, and returns the commands that give its ranks those variables back. */
    public static String hideSlurm(Map<String, String> environment) {
        if (environment.containsKey("SLURM_STEP_ID")) {
            environment.keySet().removeIf(name -> name.matches("PMIX?_(?!MCA_).*"));
        }
        Map<String, String> hidden = RawText.environment();
        hidden.keySet().removeIf(name -> !name.matches("SLURM\\w*"));
        environment.keySet().removeAll(hidden.keySet());
        return hidden.entrySet().stream()
                .map(variable -> exportUnlessSet(variable.getKey(), variable.getValue()))
                .collect(joining());
    }

    private static String exports(Predicate<String> wanted, Software software) {
        Map<String, String> variables = RawText.environment();
        restoreLocale(variables);
        variables.keySet().removeIf(SHELL_NAME.asMatchPredicate().and(wanted).negate());
        Set<String> ofMpirun = software.variablesSetByMpirun().collect(toSet());
        return variables.entrySet().stream()
                .map(variable -> ofMpirun.contains(variable.getKey())
                                || DEVICES.matcher(variable.getKey()).matches()
                        ? exportUnlessSet(variable.getKey(), variable.getValue())
                        : export(variable.getKey(), variable.getValue()))
                .collect(joining());
    }

    /** An empty value counts, since that is how a rank is given no device. */
    private static String exportUnlessSet(String name, String value) {
        return "[ -n \"${" + name + "+set}\" ] || " + Shell.export(name, value);
    }

    /** mpirun has put its own folders on the search paths, so those are extended and not replaced. */
    private static String export(String name, String value) {
        boolean searchPath = name.equals("PATH") || name.equals("LD_LIBRARY_PATH");
        return searchPath && !value.isEmpty()
                ? Shell.prepend(name, value)
                : searchPath ? "" : Shell.export(name, value);
    }
}
