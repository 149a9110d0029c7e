package dev.bluejay.server.ballot;

import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.cluster.ControlMessage.Cast;
import dev.bluejay.server.cluster.ControlMessage.Tally;
import dev.bluejay.server.cluster.Mailbox;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Counts the ballots that fall to this server. One that has ended is forgotten. If it was closed, later votes open it
 * anew, but can never complete it, since a rank votes only once.
 */
final class Counter {
    private static final class Count {
        final int voters;
        final long[] sums;
        final Map<Integer, List<Integer>> ranksByServer = new TreeMap<>();
        int votes;

        Count(Vote first) {
            voters = first.voters();
            sums = new long[first.numbers().size()];
        }
    }

    private final Mailbox mailbox;
    private final Map<Long, Count> open = new HashMap<>();

    Counter(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    void onCast(Cast cast) {
        Vote vote = cast.vote();
        Count count = open.computeIfAbsent(vote.ballot(), _ -> new Count(vote));
        count.ranksByServer
                .computeIfAbsent(cast.server(), _ -> new ArrayList<>())
                .add(cast.rank());
        if (vote.voters() != count.voters || vote.numbers().size() != count.sums.length) {
            close(vote.ballot());
            return;
        }
        Arrays.setAll(count.sums, place -> count.sums[place] + vote.numbers().get(place));
        if (++count.votes == count.voters) {
            end(new BallotResult(
                    vote.ballot(), true, Arrays.stream(count.sums).boxed().toList()));
        }
    }

    void close(long ballot) {
        end(BallotResult.incomplete(ballot));
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    void clear() {
        open.clear();
    }

    private void end(BallotResult result) {
        Count count = open.remove(result.ballot());
        if (count != null) {
            count.ranksByServer.forEach((server, ranks) -> mailbox.send(server, new Tally(ranks, result)));
        }
    }
}
