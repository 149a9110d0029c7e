package dev.bluejay.cli.site;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Shell;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What becomes of the caller's variables. */
public final class Environment {
    /** These describe one machine, login or shell, or they are the business of mpirun. */
    private static final Pattern STAYS_HERE = Pattern.compile(
            "(OMPI|PMIX?|PRTE|SLURMD?|SSH|XDG|DBUS)_.*|BASH.*|HOST"
                    + "|MPI_LOCAL.*|HOSTNAME|DISPLAY|HOME|USER|LOGNAME|TMPDIR|KRB5CCNAME|PWD|OLDPWD|SHLVL|SHELLOPTS|E?UID|PPID|_");

    private static final Pattern FOR_SERVERS = Pattern.compile("BLUEJAY_(?!JAVA$).*|OTEL_.*");
    private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_]\\w*");

    private Environment() {}

    /** Undoes what bin/bluejay did to an ASCII locale. */
    public static void restoreLocale(Map<String, String> environment) {
        String original = System.getProperty("bluejay.original.LC_ALL");
        if (original != null) {
            environment.compute("LC_ALL", (_, _) -> original.isEmpty() ? null : original);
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

    private static String exports(Predicate<String> wanted, Software software) {
        Map<String, String> variables = new TreeMap<>(System.getenv());
        restoreLocale(variables);
        variables.keySet().removeIf(SHELL_NAME.asMatchPredicate().and(wanted).negate());
        software.variablesSetByMpirun().forEach(variables::remove);
        return variables.entrySet().stream()
                .map(variable -> export(variable.getKey(), variable.getValue()))
                .collect(joining());
    }

    /** mpirun has put its own folders on the search paths, so those are extended and not replaced. */
    private static String export(String name, String value) {
        boolean searchPath = name.equals("PATH") || name.equals("LD_LIBRARY_PATH");
        return searchPath && !value.isEmpty()
                ? Shell.prepend(name, value)
                : searchPath ? "" : Shell.export(name, value);
    }
}
