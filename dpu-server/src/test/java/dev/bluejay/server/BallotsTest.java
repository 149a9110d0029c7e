package dev.bluejay.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.HostMessage.CloseBallot;
import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.Rig.Host;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BallotsTest {
    /** Server 2 counts it. */
    private static final long BALLOT = 5;

    private static final String INCOMPLETE = BallotResult.incomplete(BALLOT).toString();

    private final Rig rig = new Rig(3);
    private final List<Host> hosts = rig.world(0, 1, 1);

    @Test
    void tellsEveryVoterTheWrappingSumsOnceAllHaveVoted() {
        vote(0, 1, -1);
        vote(1, 2, Long.MAX_VALUE);
        assertThat(hosts)
                .allSatisfy(host ->
                        assertThat(host.heard).singleElement().asString().contains("hasBallots=true"));
        vote(2, 3, 2);
        close(1);
        String sums = new BallotResult(BALLOT, true, List.of(6L, Long.MIN_VALUE)).toString();
        assertThat(hosts).allSatisfy(host -> assertThat(resultsOf(host)).containsExactly(sums));
        assertNothingIsKept();
    }

    @Test
    void neverCompletesABallotThatWasClosed() {
        vote(0, 1);
        close(0);
        vote(1, 1);
        vote(2, 1);
        assertThat(resultsOf(hosts.get(1))).isEmpty();
        close(2);
        assertThat(hosts).allSatisfy(host -> assertThat(resultsOf(host)).containsExactly(INCOMPLETE));
        assertNothingIsKept();
    }

    @Test
    void closesABallotWhoseVotesDisagree() {
        for (Vote other : List.of(new Vote(BALLOT, 2, List.of(1L)), new Vote(BALLOT, 3, List.of()))) {
            vote(0, 1);
            hosts.get(1).say(other);
            rig.settle();
        }
        assertThat(hosts.subList(0, 2))
                .allSatisfy(host -> assertThat(resultsOf(host)).containsExactly(INCOMPLETE, INCOMPLETE));
        assertNothingIsKept();
    }

    @Test
    void closesTheBallotsOfARankThatHasGone() {
        vote(0, 1);
        vote(1, 1);
        hosts.get(1).server.onLost("killed");
        rig.settle();
        assertThat(resultsOf(hosts.getFirst())).containsExactly(INCOMPLETE);
        assertNothingIsKept();
    }

    @Test
    void refusesASecondVoteInOneBallot() {
        vote(0, 1);
        vote(0, 1);
        assertThat(resultsOf(hosts.getFirst())).singleElement().asString().contains("only once in ballot 5");
    }

    @Test
    @Tag("long")
    void answersAVotePastTheLimitAtOnceAndDoesNotCountIt() {
        IntStream.range(0, Limits.VOTES).forEach(ballot -> hosts.getFirst().say(new Vote(100 + ballot, 3, List.of())));
        IntStream.range(0, 3).forEach(rank -> vote(rank, 1));
        assertThat(resultsOf(hosts.getFirst())).containsExactly(INCOMPLETE);
        assertThat(resultsOf(hosts.getLast())).isEmpty();
    }

    @Test
    @Tag("long")
    void keepsResultsForAHostThatDoesNotPollAndServesTheOthers() {
        Host deaf = hosts.getFirst();
        deaf.polls = false;
        for (int ballot = 0; ballot <= Limits.REQUESTS; ballot++) {
            Vote vote = new Vote(ballot, 3, List.of());
            hosts.forEach(host -> host.say(vote));
            rig.settle();
        }
        rig.skip(Duration.ofHours(3));
        deaf.polls = true;
        rig.settle();
        assertThat(resultsOf(deaf)).hasSize(Limits.REQUESTS + 1).isEqualTo(resultsOf(hosts.getLast()));
    }

    @Test
    @Tag("long")
    void refusesAHostThatVotesOnAndNeverListens() {
        Host deaf = hosts.getFirst();
        deaf.polls = false;
        for (int ballot = 0; ballot <= Limits.UNREAD_MESSAGES + 1; ballot++) {
            deaf.say(new Vote(3L * ballot, 1, List.of()));
            rig.engine(0).poll(0);
        }
        assertThat(rig.events).singleElement().asString().contains("at most 262144 messages that it has not read");
    }

    @Test
    void napsBrieflyWhileRanksVoteButNeverSpins() {
        rig.settle();
        rig.pass(Duration.ofSeconds(2));
        IntStream.range(0, 3).forEach(rank -> vote(rank, 1));
        for (int server = 0; server < 3; server++) {
            assertThat(rig.engine(server).isVoting()).isTrue();
            assertThat(rig.engine(server).quietNs())
                    .isGreaterThanOrEqualTo(Duration.ofSeconds(2).toNanos());
        }
        rig.pass(Duration.ofSeconds(2));
        assertThat(rig.engine(1).isIdle()).isTrue();
        hosts.get(1).say(Rig.request(1, 3, 8));
        rig.settle();
        assertThat(rig.engine(1).quietNs()).isZero();
    }

    @Test
    void noticesThatTheCounterIsOutOfReach() {
        rig.cuts.add(Set.of(1, 2));
        vote(1, 1);
        rig.pass(Rig.PEER_TIMEOUT);
        assertThat(resultsOf(hosts.get(1))).singleElement().asString().contains("server 2 was lost");
    }

    @Test
    void waitsForHoursForRanksThatComeLate() {
        Rig late = new Rig(2);
        for (int rank = 0; rank < 2; rank++) {
            IntStream.range(0, 3600).forEach(_ -> late.skip(Duration.ofSeconds(1)));
            assertThat(late.greet(rank, rank, 3).heard)
                    .singleElement()
                    .asString()
                    .startsWith("Welcome");
        }
        late.engine(0).stopRun();
        late.pass(Duration.ofSeconds(3));
        assertThat(IntStream.range(0, 2)).allMatch(server -> late.engine(server).hasStopped());
    }

    private void vote(int rank, long... numbers) {
        hosts.get(rank)
                .say(new Vote(
                        BALLOT, hosts.size(), Arrays.stream(numbers).boxed().toList()));
        rig.settle();
    }

    private void close(int rank) {
        hosts.get(rank).say(new CloseBallot(BALLOT));
        rig.settle();
    }

    private static List<String> resultsOf(Host host) {
        return host.heard.subList(1, host.heard.size());
    }

    private void assertNothingIsKept() {
        assertThat(IntStream.range(0, 3)).noneMatch(server -> rig.engine(server).keepsVotes());
    }
}
