package dev.bluejay.server.ballot;

import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.cluster.ControlMessage.Cast;
import dev.bluejay.server.cluster.ControlMessage.Closure;
import dev.bluejay.server.cluster.ControlMessage.Tally;
import dev.bluejay.server.cluster.ControlMessage.ToBallots;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.session.Session;
import dev.bluejay.server.session.VoteHandler;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Passes the local ranks' votes to the server that counts each ballot, and its result back to them. Only that one
 * decides, so voters cannot be told different things. Every vote that a counter holds is awaited by a live session, whose
 * limit therefore bounds both.
 */
public final class Ballots implements VoteHandler {
    /** Many times the interval at which a running program votes. */
    private static final long LATELY_NS = TimeUnit.SECONDS.toNanos(1);

    private record Voter(Session session, Set<Long> unanswered) {}

    private final Mailbox mailbox;
    private final Counter counter;
    private final Map<Integer, Voter> byRank = new HashMap<>();
    private final int[] unansweredByCounter;
    private int unanswered;
    private boolean heardLately;
    private long heardNs;
    private boolean stopped;

    public Ballots(Mailbox mailbox) {
        this.mailbox = mailbox;
        counter = new Counter(mailbox);
        unansweredByCounter = new int[mailbox.servers()];
    }

    @Override
    public void onVote(Session session, Vote vote) throws ProtocolException {
        Voter voter = byRank.computeIfAbsent(session.rank(), _ -> new Voter(session, new HashSet<>()));
        if (voter.unanswered().contains(vote.ballot())) {
            throw new ProtocolException("a rank may vote only once in ballot " + Long.toUnsignedString(vote.ballot()));
        }
        if (voter.unanswered().size() == Limits.VOTES) {
            session.announce(BallotResult.incomplete(vote.ballot()));
            return;
        }
        voter.unanswered().add(vote.ballot());
        addUnanswered(vote.ballot(), 1);
        tellCounter(vote.ballot(), new Cast(mailbox.server(), session.rank(), vote));
    }

    @Override
    public void onCloseBallot(long ballot) {
        tellCounter(ballot, new Closure(ballot));
    }

    @Override
    public void onEnded(Session session) {
        Voter voter = byRank.remove(session.rank());
        if (voter != null) {
            for (long ballot : voter.unanswered()) {
                addUnanswered(ballot, -1);
                onCloseBallot(ballot);
            }
        }
    }

    public void onMessage(ToBallots message, long nowNs) {
        if (stopped) {
            return;
        }
        heardLately = true;
        heardNs = nowNs;
        switch (message) {
            case Cast cast -> counter.onCast(cast);
            case Closure closure -> counter.close(closure.ballot());
            case Tally tally -> tally.ranks().forEach(rank -> answer(rank, tally.result()));
        }
    }

    /** Whether a host may soon be waiting for a message that another server sends to this one. */
    public boolean areActive(long nowNs) {
        return !areSettled() || (heardLately && nowNs - heardNs < LATELY_NS);
    }

    /** Whether no vote is kept here. */
    public boolean areSettled() {
        return unanswered == 0 && counter.isEmpty();
    }

    /** The servers that owe this one a result. They must be pinged, or a cut link would keep a host waiting for good. */
    public List<Integer> awaitedServers() {
        return IntStream.range(0, unansweredByCounter.length)
                .filter(server -> unansweredByCounter[server] > 0)
                .boxed()
                .toList();
    }

    /** All sessions are about to end, and other servers may no longer listen. */
    public void stop() {
        stopped = true;
        counter.clear();
    }

    private void answer(int rank, BallotResult result) {
        Voter voter = byRank.get(rank);
        if (voter != null && voter.unanswered().remove(result.ballot())) {
            addUnanswered(result.ballot(), -1);
            voter.session().announce(result);
        }
    }

    private void addUnanswered(long ballot, int votes) {
        unanswered += votes;
        unansweredByCounter[counterOf(ballot)] += votes;
    }

    private void tellCounter(long ballot, ToBallots message) {
        if (!stopped) {
            mailbox.send(counterOf(ballot), message);
        }
    }

    private int counterOf(long ballot) {
        return (int) Long.remainderUnsigned(ballot, mailbox.servers());
    }
}
