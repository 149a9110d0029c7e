package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.run.Installation;
import dev.bluejay.cli.run.Software;
import dev.bluejay.cli.shell.Shell;
import dev.bluejay.cli.site.Role;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A host or DPU, as the launcher reaches it.
 *
 * @param login the name, or {@code USER@NAME}
 * @param origin where the user has named it
 */
public record RemoteMachine(Role role, String login, String origin, Software software) {
    /** A command for this machine's own Bluejay. */
    public List<String> bluejay(String... arguments) {
        return Stream.concat(Stream.of(software.installation().command().toString()), Stream.of(arguments))
                .toList();
    }

    public String describe() {
        return (role == Role.HOSTS ? "host " : "DPU ") + login + " (" + origin + ")";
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
