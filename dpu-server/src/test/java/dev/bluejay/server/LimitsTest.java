package dev.bluejay.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.Limits;
import dev.bluejay.server.Rig.Host;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Up to a limit all goes on; past it the session is refused at once, with the limit's name. */
class LimitsTest {
    private static final List<Member> PAIR = List.of(new Member(0, 0), new Member(1, 0));

    private final Rig rig = new Rig(1);

    @Test
    void dropsAConnectionThatDoesNotGreet() {
        Host host = rig.connect(0);
        rig.pass(Duration.ofSeconds(29));
        assertThat(host.heard).isEmpty();
        rig.pass(Duration.ofSeconds(4));
        assertThat(host.heard).singleElement().asString().contains("no greeting came in 30 s");
        assertThat(host.closed).isTrue();
    }

    @Test
    void boundsSessions() {
        for (int rank = 0; rank < Limits.SESSIONS; rank++) {
            assertThat(rig.greet(0, rank, 1000).heard.getLast()).startsWith("Welcome");
        }
        assertThat(rig.greet(0, 999, 1000).heard.getLast()).contains("at most 512 ranks");
    }

    @Test
    void asksForMoreStagingOnEveryServerWhenNoPlanFits() {
        int[] serverByRank = new int[101];
        serverByRank[100] = 1;
        Rig pair = new Rig(2);
        List<Host> hosts = pair.world(serverByRank);
        hosts.forEach(host -> host.say(Rig.request(1, hosts.size(), 64)));
        pair.settle();
        assertThat(hosts)
                .allSatisfy(host -> assertThat(host.heard.getLast())
                        .contains("NO_MEMORY", "100 ranks on one server; raise --staging"));
    }

    @Test
    void boundsOutstandingRequests() {
        Host host = rig.world(0, 0).getFirst();
        IntStream.range(0, Limits.REQUESTS).forEach(cookie -> host.say(Rig.request(cookie, 2, 8)));
        assertThat(host.heard).hasSize(1);
        assertThat(host.say(Rig.request(-1, 2, 8)).heard.getLast()).contains("at most 65536 requests outstanding");
    }

    @Test
    void countsOutcomesThatTheHostDoesNotTake() {
        Host host = rig.world(0).getFirst();
        host.polls = false;
        for (int cookie = 0; cookie <= Limits.REQUESTS; cookie++) {
            host.say(new BadRequest(cookie, 0, Fault.badRequest("no")));
            rig.settle();
        }
        rig.pass(Duration.ofSeconds(3));
        assertThat(host.closed).isTrue();
    }

    @Test
    void takesAnyNumberOfRequestsAndGroupsInTurn() {
        Host host = rig.world(0).getFirst();
        for (int turn = 1; turn <= 2 * Limits.REQUESTS; turn++) {
            host.say(new OpenGroup(turn, PAIR.subList(0, 1)))
                    .say(new CloseGroup(turn))
                    .say(Rig.request(turn, 1, 0));
            rig.settle();
        }
        assertThat(host.heard.getLast()).isEqualTo("Immediate " + 2 * Limits.REQUESTS);
    }

    @Test
    void boundsGroupsThatAreKeptForAMemberYetToComeToo() {
        Host host = rig.greet(0, 0, 2);
        IntStream.range(0, Limits.GROUPS)
                .forEach(group -> host.say(new OpenGroup(group, PAIR)).say(new CloseGroup(group)));
        assertThat(host.heard).hasSize(1);
        assertThat(host.say(new OpenGroup(-1, PAIR)).heard.getLast()).contains("at most 65536 groups open");
    }

    @Test
    void boundsTheSizeOfAllTables() {
        Host host = rig.greet(0, 0, Limits.RANKS);
        List<Member> all = IntStream.range(0, Limits.RANKS)
                .mapToObj(rank -> new Member(rank, 0))
                .toList();
        IntStream.range(0, 6).forEach(group -> host.say(new OpenGroup(group, all)));
        assertThat(host.heard).hasSize(1);
        assertThat(host.say(new OpenGroup(6, PAIR)).heard.getLast()).contains("members, counts and keys");
    }
}
