package dev.bluejay.cli.run;

import static java.util.Comparator.comparingLong;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The ranks and servers that a run has lost, as the servers' output tells. One loss brings others, so the point is to
 * find the first.
 */
final class Losses {
    /** The line that the shell around a server prints when the server has failed by itself. */
    static final String EXIT_LINE = "server $OMPI_COMM_WORLD_RANK on $(uname -n) ended with $status";

    private static final Pattern EXIT = Pattern.compile("server ([0-9]+) on (\\S+) ended with ([0-9]{1,3})");
    private static final Pattern LOGGED = Pattern.compile("\\b((rank|server) [0-9]+) was lost: (.*)");

    /** A shell adds this to the number of the signal that ended a command. */
    private static final int SIGNALLED = 128;

    /** How far the news of an effect may overtake that of its cause, on another way through mpirun. */
    private static final long OVERTAKING_NS = Duration.ofMillis(500).toNanos();

    /** Each may be an effect of those after it, and of none before it. */
    private enum Kind {
        RANK(0),
        SERVER_EXITED(1),
        SERVER_MISSED(2),
        SERVER_KILLED(3);

        private final long headStartNs;

        Kind(int precedence) {
            headStartNs = precedence * OVERTAKING_NS;
        }
    }

    private record Loss(Kind kind, String subject, String cause, long heardNs) {}

    private final long peerTimeoutNs;
    private final List<Loss> losses = new ArrayList<>();

    Losses(Duration peerTimeout) {
        peerTimeoutNs = peerTimeout.toNanos();
    }

    /** Returns whether the line was meant for the launcher alone. */
    synchronized boolean onLine(String line, long nowNs) {
        Matcher exit = EXIT.matcher(line);
        if (exit.matches()) {
            int status = Integer.parseInt(exit.group(3));
            boolean killed = status > SIGNALLED;
            String how = killed ? "was ended by signal " + (status - SIGNALLED) : "exited with status " + status;
            Kind kind = killed ? Kind.SERVER_KILLED : Kind.SERVER_EXITED;
            losses.add(new Loss(kind, "server " + exit.group(1), "it " + how + " on " + exit.group(2), nowNs));
            return true;
        }
        Matcher logged = LOGGED.matcher(line);
        if (logged.find()) {
            Kind kind = logged.group(2).equals("rank") ? Kind.RANK : Kind.SERVER_MISSED;
            losses.add(new Loss(kind, logged.group(1), logged.group(3), nowNs));
        }
        return false;
    }

    synchronized boolean isEmpty() {
        return losses.isEmpty();
    }

    synchronized boolean includeAServer() {
        return losses.stream().anyMatch(loss -> loss.kind() != Kind.RANK);
    }

    synchronized Optional<String> describeFirst() {
        return losses.stream()
                .min(comparingLong(this::earliestNs))
                .map(loss -> "the first loss was " + loss.subject() + ": " + loss.cause());
    }

    /** When the loss may have happened. A server that has merely fallen silent is missed only after the time-out. */
    private long earliestNs(Loss loss) {
        boolean silent = loss.kind() == Kind.SERVER_MISSED && !wasSeenToEnd(loss);
        return loss.heardNs() - loss.kind().headStartNs - (silent ? peerTimeoutNs : 0);
    }

    private boolean wasSeenToEnd(Loss missed) {
        return losses.stream()
                .filter(loss ->
                        loss.kind() != Kind.SERVER_MISSED && loss.subject().equals(missed.subject()))
                .anyMatch(loss -> loss.heardNs() - missed.heardNs() < OVERTAKING_NS);
    }
}
