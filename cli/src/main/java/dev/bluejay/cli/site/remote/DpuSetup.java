package dev.bluejay.cli.site.remote;

import static java.util.stream.Collectors.joining;

import dev.bluejay.cli.shell.Shell;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user or the site says that every DPU needs.
 *
 * @param script a file of the DPUs for bash to source, such as that of a relocated MPI
 * @param variables which override those of the script
 * @param interfaces where servers listen, unless the user says otherwise
 */
public record DpuSetup(@Nullable Path script, Map<String, String> variables, List<String> interfaces) {
    public static final DpuSetup NONE = new DpuSetup(null, Map.of(), List.of());

    /** Commands that give a POSIX shell those variables, or end it. */
    String commands() {
        return (script == null ? "" : source(script.toString())) + exports();
    }

    String exports() {
        return variables.entrySet().stream()
                .map(variable -> Shell.export(variable.getKey(), variable.getValue()))
                .collect(joining());
    }

    /** Vendors write their scripts for bash. What such a one prints is shown only if it fails. */
    private static String source(String script) {
        String inBash = ". " + Shell.quote(script) + " >&2 3>&- && exec /bin/sh -c 'export -p >&3' 2>/dev/null";
        return """
                bj_exports=$({ said=$(bash -c %s 2>&1 </dev/null) || { echo %s "$said" >&2; exit 1; }; } 3>&1) || exit
                eval "$bj_exports"
                """.formatted(Shell.quote(inBash), Shell.quote("the set-up script " + script + " has failed:"));
    }
}
