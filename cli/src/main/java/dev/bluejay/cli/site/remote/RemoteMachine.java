package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.devices.Machine;
import dev.bluejay.cli.hostfile.MachineName;
import dev.bluejay.cli.mpi.Launcher;
import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.CommandResult;
import dev.bluejay.cli.shell.RemoteShell;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.shell.Ssh;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * A host or DPU, as the launcher reaches it.
 *
 * @param login the name, or {@code USER@NAME}
 * @param origin where the user has named it
 * @param addresses where the user has told a DPU's servers to listen
 */
public record RemoteMachine(
        Role role, String login, String origin, List<String> addresses, Software software, Ssh ssh) {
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
        try (RemoteShell shell = openShell()) {
            return shell.run(preamble() + script, timeout);
        }
    }

    RemoteShell openShell() {
        return new RemoteShell(shell(SILENCE));
    }

    /**
     * The command that runs {@code /bin/sh} here.
     *
     * @param silence after how much of it the machine counts as gone
     * @param arguments pass through the login shell, which may be of any kind, so they must need no quoting
     */
    List<String> shell(Duration silence, String... arguments) {
        List<String> way = isThisMachine() ? Ssh.toThisMachine() : ssh.to(login, silence);
        return Shell.concat(way, List.of("/bin/sh"), List.of(arguments));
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

    private boolean isThisMachine() {
        String own = Machine.name().toLowerCase(Locale.ROOT);
        // A DPU may be named after its host, as in node1.dpu.example.
        boolean named = role == Role.HOSTS ? MachineName.match(login, own) : login.equals(own);
        return login.equals("localhost") || login.equals("127.0.0.1") || named;
    }
}
