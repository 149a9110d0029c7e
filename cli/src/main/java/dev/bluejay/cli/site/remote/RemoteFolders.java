package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.shell.CommandResult;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Parallel;
import dev.bluejay.cli.shell.RemoteShell;
import dev.bluejay.cli.shell.Shell;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A private folder for one run on each host or each DPU, all at the same path, so that nothing needs a shared file
 * system. The shell that holds a folder ends the run's processes there and removes it, even if the launcher is killed.
 */
final class RemoteFolders implements AutoCloseable {
    /** By this variable a process is known as the run's. Hosts would warn of one that began with BLUEJAY. */
    private static final String MARKER = "BJ_RUN_FOLDER";

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** In the last step, mpirun's daemon may still be busy with its own files in the folder. */
    private static final String HOLD = """
            signal_all() {
                ids=$(grep -lszxF "$marker=$folder" /proc/[0-9]*/environ | cut -d/ -f3)
                [ -n "$ids" ] && { kill -s "$1" $ids; true; }
            }
            clean_up() {
                trap '' TERM
                exec >/dev/null 2>&1
                for signal in TERM 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 KILL; do
                    signal_all $signal && sleep 0.2 || break
                done
                rm -rf "$folder" || { sleep 2; rm -rf "$folder"; }
            }
            trap '' HUP INT QUIT PIPE
            trap exit TERM
            mkdir -m 700 "$folder" && trap clean_up EXIT && cd "$folder"
            """;

    private final Path folder;
    private final List<RemoteMachine> machines;
    private final Map<RemoteMachine, RemoteShell> shells = new HashMap<>();
    private boolean closed;

    RemoteFolders(Path folder, List<RemoteMachine> machines) {
        this.folder = folder;
        this.machines = machines;
    }

    /** Apart from the constructor, so that a signal need not wait for it. */
    void open() {
        String script = "marker=" + MARKER + " folder=" + Shell.quote(folder.toString()) + "\n" + HOLD;
        try {
            runEach("make the run's folder", _ -> script);
        } catch (LaunchException e) {
            String failure = String.valueOf(e.getMessage());
            throw failure.contains("exists") ? new LaunchException(failure + "; is it listed under two names?") : e;
        }
    }

    List<Inspection> inspect() {
        return Inspection.requireAll(machines, machine -> Inspection.through(shellOf(machine), machine));
    }

    /** The command that writes a script, which marks its processes as the run's. */
    String write(String name, String script) {
        return "printf %s " + Shell.quote(Shell.export(MARKER, folder.toString()) + script) + " >" + name;
    }

    /** Runs commands in each machine's folder. */
    List<CommandResult> tryEach(String script, Duration timeout) {
        return Parallel.map(machines, machine -> shellOf(machine).run(script, timeout));
    }

    /** The same, where all must succeed. Returns each machine's lines, in order. */
    List<List<String>> runEach(String action, Function<RemoteMachine, String> script) {
        return Parallel.map(machines, machine -> {
            CommandResult result = shellOf(machine).run(script.apply(machine), TIMEOUT);
            if (!result.succeeded()) {
                throw new LaunchException(result.describeFailure(action, machine.describe()));
            }
            return result.lines();
        });
    }

    /** Whether any machine that answers still has a process of the run. */
    boolean haveProcesses(Duration timeout) {
        return tryEach("signal_all 0", timeout).stream().anyMatch(CommandResult::succeeded);
    }

    /** Leaves each machine to clean up by itself. */
    synchronized void abandon() {
        closed = true;
        shells.values().forEach(RemoteShell::abandon);
        shells.clear();
    }

    @Override
    public synchronized void close() {
        closed = true;
        RemoteShell.closeAll(List.copyOf(shells.values()));
    }

    /** A shell that has been closed stays, and fails its commands. */
    private synchronized RemoteShell shellOf(RemoteMachine machine) {
        if (closed && !shells.containsKey(machine)) {
            throw new LaunchException("interrupted");
        }
        return shells.computeIfAbsent(machine, _ -> machine.openShellToHold(folder));
    }
}
