package dev.bluejay.cli.site.remote;

import static java.util.Objects.requireNonNull;

import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.shell.Parallel;
import dev.bluejay.cli.shell.Shell;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A private folder for one run on each machine of a role, all at the same path, so that nothing needs a shared file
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
    private final Map<RemoteMachine, RemoteShell> shells = new ConcurrentHashMap<>();
    private boolean closed;

    RemoteFolders(Path folder, List<RemoteMachine> machines) {
        this.folder = folder;
        this.machines = machines;
    }

    /** Apart from the constructor, so that a signal need not wait for it. */
    void open(Ssh ssh) {
        String script = "marker=" + MARKER + " folder=" + Shell.quote(folder.toString()) + "\n" + HOLD;
        for (CommandResult result :
                Parallel.map(machines, machine -> connect(machine, ssh).run(script, TIMEOUT))) {
            if (!result.succeeded()) {
                String failure = result.describeFailure("make the run's folder");
                throw new LaunchException(
                        failure + (failure.contains("exists") ? "; is it listed under two names?" : ""));
            }
        }
    }

    /** The command that writes a script, which marks its processes as the run's. */
    String write(String name, String script) {
        return "printf %s " + Shell.quote(Shell.export(MARKER, folder.toString()) + script) + " >" + name;
    }

    /** Runs commands in each machine's folder. */
    List<CommandResult> tryEach(Function<RemoteMachine, String> script, Duration timeout) {
        return Parallel.map(
                machines, machine -> requireNonNull(shells.get(machine)).run(script.apply(machine), timeout));
    }

    /** The same, where all must succeed. */
    List<CommandResult> runEach(String action, Function<RemoteMachine, String> script) {
        List<CommandResult> results = tryEach(script, TIMEOUT);
        for (CommandResult result : results) {
            if (!result.succeeded()) {
                throw new LaunchException(result.describeFailure(action));
            }
        }
        return results;
    }

    /** Whether any machine that answers still has a process of the run. */
    boolean haveProcesses(Duration timeout) {
        return tryEach(_ -> "signal_all 0", timeout).stream().anyMatch(CommandResult::succeeded);
    }

    @Override
    public synchronized void close() {
        closed = true;
        List<RemoteShell> open = List.copyOf(shells.values());
        open.forEach(RemoteShell::closeInput);
        long deadlineNs = System.nanoTime() + RemoteShell.CLOSE_TIMEOUT.toNanos();
        open.forEach(shell -> shell.closeWithin(Duration.ofNanos(deadlineNs - System.nanoTime())));
    }

    private synchronized RemoteShell connect(RemoteMachine machine, Ssh ssh) {
        if (closed) {
            throw new LaunchException("interrupted");
        }
        return shells.computeIfAbsent(machine, _ -> new RemoteShell(machine, ssh));
    }
}
