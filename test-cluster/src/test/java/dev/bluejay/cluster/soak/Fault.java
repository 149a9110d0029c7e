package dev.bluejay.cluster.soak;

import dev.bluejay.cluster.harness.Commands;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/** What {@code --faults} does to a run, and what is promised of each. */
enum Fault {
    KILL_RANK,
    KILL_SERVER,
    TERMINATE_SERVER,
    /** For good, and only with {@code --auto}. */
    STOP_SERVER,
    /** For longer than the peer time-out. Without {@code --auto}, it is the only one that the run must survive. */
    STOP_RANK,
    /** Takes down the link of a server's node or, with {@code --dpu-link}, of the server alone. */
    CUT_LINK;

    private static final Duration LOSS_NOTICED = Duration.ofSeconds(5);

    boolean hitsServer() {
        return this != KILL_RANK && this != STOP_RANK;
    }

    /** As in "rank 3". */
    String victim(int number) {
        return (hitsServer() ? "server " : "rank ") + number;
    }

    String title() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    Duration promisedDelay(Duration peerTimeout) {
        return isSilent() ? peerTimeout : LOSS_NOTICED;
    }

    /** Whether only a time-out can notice it. */
    boolean isSilent() {
        return this == CUT_LINK || this == STOP_SERVER;
    }

    /** What some survivor must be told. */
    Pattern rootCause(int victim) {
        return Pattern.compile(
                switch (this) {
                    case KILL_SERVER -> "the server at \\S+ was lost";
                    case TERMINATE_SERVER -> victim(victim) + " was told to terminate";
                    default -> victim(victim) + " was lost";
                });
    }

    /** What every survivor must be told. One server's end brings that of the others, so a rank may hear of its own. */
    Pattern cause(int victim) {
        return hitsServer()
                ? Pattern.compile("(server \\d+|the server at \\S+) (was lost|was told to terminate)"
                        + "|the servers are stopping, since one of them was lost")
                : rootCause(victim);
    }

    void inject(ProcessHandle victim) throws IOException {
        switch (this) {
            case KILL_RANK, KILL_SERVER -> victim.destroyForcibly();
            case TERMINATE_SERVER -> victim.destroy();
            case STOP_RANK, STOP_SERVER -> signal("STOP", victim);
            case CUT_LINK -> Commands.cutLinkOf(victim);
        }
    }

    static void signal(String name, ProcessHandle process) throws IOException {
        Commands.run("sh", "-c", "kill -s " + name + " " + process.pid());
    }
}
