package dev.bluejay.server.sim;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which servers cannot hear each other, and what they have said about it. */
final class Outages {
    private static final Pattern BLAME = Pattern.compile("server (\\d+) was lost");

    private final int servers;
    private final Clock clock;
    private final BitSet cutPairs = new BitSet();
    private final BitSet down = new BitSet();
    private final Set<String> trueCauses = new HashSet<>();
    private Long latestNs;
    private boolean fatal;

    Outages(int servers, Clock clock) {
        this.servers = servers;
        this.clock = clock;
    }

    /** When a server was last killed or a link cut, or null if never. */
    Long latestNs() {
        return latestNs;
    }

    boolean haveBegun() {
        return latestNs != null;
    }

    /** Whether the run must end. It may outlive a link that no job needs. */
    boolean areFatal() {
        return fatal;
    }

    boolean connects(int server, int other) {
        return !cutPairs.get(server * servers + other);
    }

    /** Whether it was killed, or has given up. */
    boolean isDown(int server) {
        return down.get(server);
    }

    boolean isExplainedBy(String cause) {
        return trueCauses.stream().anyMatch(cause::contains);
    }

    void cut(int server, int other) {
        if (server != other) {
            cutPairs.set(server * servers + other);
            cutPairs.set(other * servers + server);
            latestNs = clock.nowNs();
            fatal |= server == 0 || other == 0;
        }
    }

    void onKilled(int server) {
        down.set(server);
        latestNs = clock.nowNs();
        fatal = true;
    }

    void onGivenUp(int server) {
        down.set(server);
    }

    /** A server tells others to abort. The first to give a cause must blame a server that really cannot answer it. */
    void onAbortSent(int server, String cause) {
        onGivenUp(server);
        if (trueCauses.add(cause) && !(haveBegun() && blamesRightly(server, cause))) {
            throw new Violation("server " + server + " aborts with the false cause: " + cause);
        }
    }

    private boolean blamesRightly(int server, String cause) {
        Matcher blame = BLAME.matcher(cause);
        if (!blame.find()) {
            return false;
        }
        int blamed = Integer.parseInt(blame.group(1));
        return !connects(server, blamed) || isDown(blamed);
    }
}
