package dev.bluejay.cli.shell;

import java.time.Duration;
import java.util.List;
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
    public List<String> agent() {
        return Shell.concat(words, UNATTENDED);
    }

    /** What to put before a command to run it on a machine, which counts as gone after so much silence. */
    public List<String> to(String login, Duration silence) {
        String probing = "ServerAliveInterval=" + Math.ceilDiv(silence.toSeconds(), PROBES);
        return Shell.concat(words, UNATTENDED, List.of("-o", probing, "-T", login));
    }

    /** The same for this machine, which needs no ssh. As in a login, the settings of the program's job do not apply. */
    public static List<String> toThisMachine() {
        Stream<String> kept = Stream.of("PATH", "LD_LIBRARY_PATH", "HOME")
                .filter(System.getenv()::containsKey)
                .map(name -> name + "=" + System.getenv(name));
        return Stream.concat(Stream.of("env", "-i"), kept).toList();
    }
}
