package dev.bluejay.cli.run;

import static java.util.Comparator.comparingLong;

import dev.bluejay.server.event.ServerEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The ranks and servers that a run has lost, as the servers' events tell. One loss brings others, so the point is to
 * find the first.
 */
final class Losses {
    /** The line that the shell around a server prints when the server has failed by itself. */
    static final String EXIT_LINE =
            ServerEvent.line(ServerEvent.Kind.EXITED, "$OMPI_COMM_WORLD_RANK", "$status $(uname -n)");

    private static final Pattern EXIT = Pattern.compile("([0-9]{1,3}) (.*)");

    /** A shell adds this to the number of the signal that ended a command. */
    private static final int SIGNALLED = 128;

    /** How far the news of an effect may overtake that of its cause, on another way through mpirun. */
    private static final long OVERTAKING_NS = Duration.ofMillis(500).toNanos();

    private static final String TERMINATED = "it was ended by signal 15 ";

    /** How long a server on a busy machine may take to exit after that signal. */
    private static final long TERMINATION_NS = Duration.ofSeconds(10).toNanos();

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

    synchronized void add(ServerEvent event, long nowNs) {
        String server = "server " + event.subject();
        losses.add(
                switch (event.kind()) {
                    case RANK_LOST -> new Loss(Kind.RANK, "rank " + event.subject(), event.detail(), nowNs);
                    case SERVER_LOST -> new Loss(Kind.SERVER_MISSED, server, event.detail(), nowNs);
                    case EXITED -> exitOf(server, event.detail(), nowNs);
                    default -> throw new IllegalArgumentException(event + " is no loss");
                });
    }

    synchronized boolean isEmpty() {
        return losses.isEmpty();
    }

    synchronized boolean includeAServer() {
        return losses.stream().anyMatch(loss -> loss.kind() != Kind.RANK);
    }

    synchronized Optional<String> describeFirst() {
        List<Loss> terminations = losses.stream()
                .filter(loss -> loss.cause().startsWith(TERMINATED))
                .toList();
        return losses.stream()
                .filter(loss -> terminations.stream().noneMatch(exit -> mayFollowFrom(loss, exit)))
                .min(comparingLong(this::earliestNs))
                .map(loss -> "the first loss was " + loss.subject() + ": " + loss.cause());
    }

    private static Loss exitOf(String server, String detail, long nowNs) {
        Matcher exit = EXIT.matcher(detail);
        if (!exit.matches()) {
            return new Loss(Kind.SERVER_EXITED, server, "it exited", nowNs);
        }
        int status = Integer.parseInt(exit.group(1));
        boolean killed = status > SIGNALLED;
        String how = killed ? "was ended by signal " + (status - SIGNALLED) : "exited with status " + status;
        return new Loss(
                killed ? Kind.SERVER_KILLED : Kind.SERVER_EXITED, server, "it " + how + " on " + exit.group(2), nowNs);
    }

    /** A server that is told to terminate first dismisses its ranks, which then leave the other servers too. */
    private static boolean mayFollowFrom(Loss loss, Loss termination) {
        return loss.kind() == Kind.RANK && termination.heardNs() - loss.heardNs() < TERMINATION_NS;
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
