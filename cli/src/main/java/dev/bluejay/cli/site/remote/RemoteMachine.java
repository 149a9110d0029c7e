package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.CommandResult;
import dev.bluejay.cli.shell.RemoteShell;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A host or DPU, as the launcher reaches it.
 *
 * @param login the name, or {@code USER@NAME}
 * @param origin where the user has named it
 * @param addresses where the user has told a DPU's servers to listen
 * @param setup which only a DPU has
 */
public record RemoteMachine(
        Role role,
        String login,
        String origin,
        List<String> addresses,
        Software software,
        DpuSetup setup,
        Access access) {
    /** Long, since a run's processes on a machine end with its shell. */
    private static final Duration SILENCE = Duration.ofMinutes(10);

    /** A command for this machine's own Bluejay. */
    public List<String> bluejay(String... arguments) {
        return Shell.concat(List.of(software.installation().command().toString()), List.of(arguments));
    }

    /** Its mpirun, as a word of a shell command. A DPU's is Open MPI's, whatever comes first on its PATH. */
    public String mpirunWord() {
        return role == Role.SERVERS && software.mpirun().equals(Launcher.DEFAULT_NAME)
                ? "\"$(/bin/sh "
                        + Shell.quote(software.installation().openMpiFinder().toString()) + " mpirun)\""
                : Shell.quote(software.mpirun());
    }

    public String describe() {
        return (role == Role.HOSTS ? "host " : "DPU ") + login + " (" + origin + ")";
    }

    /** Runs shell commands, with no input, in a login of their own. */
    public CommandResult run(String script, Duration timeout) {
        try (RemoteShell shell = new RemoteShell(shell(SILENCE))) {
            return runIn(shell, script, timeout);
        }
    }

    /** The same in a shell that has further uses. */
    CommandResult runIn(RemoteShell shell, String script, Duration timeout) {
        return shell.run("(" + setup.commands() + preamble() + script + "\n)", timeout);
    }

    RemoteShell openShellToHold(Path folder) {
        return new RemoteShell(Shell.concat(access.toHolder(this, SILENCE, folder), List.of("/bin/sh")));
    }

    /**
     * The command that runs {@code /bin/sh} here.
     *
     * @param silence after how much of it the machine counts as gone
     * @param arguments pass through the login shell, which may be of any kind, so they must need no quoting
     */
    List<String> shell(Duration silence, String... arguments) {
        return Shell.concat(access.to(this, silence), List.of("/bin/sh"), List.of(arguments));
    }

    /** Shell commands after which bin/bluejay finds the right Java and Open MPI. */
    String preamble() {
        Installation installation = software.installation();
        String java = Shell.quote(installation.java().toString());
        // A DPU with a prefix of its own is of another architecture, and may yet see the hosts' Java.
        boolean sameKind = role == Role.HOSTS || installation.equals(Installation.running());
        Path mpiPrograms = Path.of(software.mpirun()).getParent();
        return (sameKind && !Installation.hasOwnRuntime()
                        ? "[ ! -x " + java + " ] || export BLUEJAY_JAVA=" + java + "\n"
                        : "")
                + (mpiPrograms != null ? Shell.prepend("PATH", mpiPrograms.toString()) : "");
    }
}
