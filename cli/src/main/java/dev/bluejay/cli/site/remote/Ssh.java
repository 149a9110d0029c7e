package dev.bluejay.cli.site.remote;

import dev.bluejay.cli.devices.Machine;
import dev.bluejay.cli.hostfile.MachineName;
import dev.bluejay.cli.shell.LaunchException;
import dev.bluejay.cli.site.Role;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The way to other machines: ssh, with the user's options. */
public record Ssh(List<String> words) {
    public static final Ssh DEFAULT = new Ssh(List.of("ssh"));

    /** Many run at once, so none may ask for a password. Of two values for an option, ssh takes the first. */
    private static final List<String> UNATTENDED = List.of("-o", "BatchMode=yes", "-o", "ConnectTimeout=10");

    /** ssh gives up after this many probes with no answer. */
    private static final int PROBES = 3;

    public Ssh {
        if (words.stream().anyMatch(word -> word.matches("(?s).*[\\s:].*"))) {
            throw new LaunchException(
                    "mpirun would split the words of --ssh at each blank and colon; put such options in a file,"
                            + " and give --ssh 'ssh -F FILE'");
        }
    }

    /** What mpirun calls to start its daemons. */
    String agent() {
        return String.join(
                " ", Stream.concat(words.stream(), UNATTENDED.stream()).toList());
    }

    /**
     * The command that runs {@code /bin/sh} on a machine. Like mpirun, it needs no ssh for this one.
     *
     * @param silence after how much of it the machine counts as gone
     * @param arguments pass through the login shell, which may be of any kind, so they must need no quoting
     */
    List<String> shell(RemoteMachine machine, Duration silence, String... arguments) {
        List<String> command = new ArrayList<>();
        if (isThisMachine(machine)) {
            // As in a login, the settings of the program's job do not apply.
            command.addAll(List.of("env", "-i"));
            Stream.of("PATH", "LD_LIBRARY_PATH", "HOME")
                    .filter(System.getenv()::containsKey)
                    .forEach(name -> command.add(name + "=" + System.getenv(name)));
        } else {
            command.addAll(words);
            command.addAll(UNATTENDED);
            command.addAll(List.of("-o", "ServerAliveInterval=" + Math.ceilDiv(silence.toSeconds(), PROBES)));
            command.addAll(List.of("-T", machine.login()));
        }
        command.add("/bin/sh");
        command.addAll(List.of(arguments));
        return command;
    }

    private static boolean isThisMachine(RemoteMachine machine) {
        String name = machine.login();
        String own = Machine.name().toLowerCase(Locale.ROOT);
        // A DPU may be named after its host, as in node1.dpu.example.
        boolean named = machine.role() == Role.HOSTS ? MachineName.match(name, own) : name.equals(own);
        return name.equals("localhost") || name.equals("127.0.0.1") || named;
    }
}
