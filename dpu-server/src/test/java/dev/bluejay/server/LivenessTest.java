package dev.bluejay.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.server.Rig.Host;
import dev.bluejay.server.event.ServerEvent;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What servers do when time passes and nothing comes. */
class LivenessTest {
    private final Rig rig = new Rig(3);

    @Test
    void logsOnceWhichRanksAJobHasWaitedAMinuteFor() {
        List<Host> hosts = rig.world(0, 0, 1, 1, 2, 2);
        for (int rank : new int[] {0, 1, 3}) {
            hosts.get(rank).say(Rig.request(1, 6, 8)).say(Rig.request(2, 6, 8));
        }
        rig.pass(Duration.ofSeconds(59));
        assertThat(rig.waitLog).isEmpty();

        rig.pass(Duration.ofMinutes(10));
        assertThat(rig.waitLog).containsExactly("call 1 on group 0 has waited a minute for ranks 2, 4-5 to post");
        assertThat(hosts)
                .allSatisfy(host ->
                        assertThat(host.heard).singleElement().asString().startsWith("Welcome"));
    }

    @Test
    void logsOnceWhenTheRanksPostedAtDifferentTimes() {
        List<Host> hosts = rig.world(0, 1, 2);
        hosts.get(2).say(Rig.request(1, 3, 8));
        rig.pass(Duration.ofSeconds(20));
        hosts.get(0).say(Rig.request(1, 3, 8));
        rig.pass(Duration.ofMinutes(10));
        assertThat(rig.waitLog).containsExactly("call 1 on group 0 has waited a minute for rank 1 to post");
    }

    @Test
    void logsOnceWhichRankHoldsUpATransfer() {
        List<Host> hosts = rig.world(0, 0);
        hosts.forEach(host -> host.say(Rig.request(1, 2, 8)));
        rig.settle();
        hosts.get(0).completeTransfers();
        rig.pass(Duration.ofMinutes(10));
        assertThat(rig.waitLog).containsExactly("call 1 on group 0 has waited a minute for rank 1 to let data through");
    }

    @Test
    void namesTheCollectiveThatWaitsForAPost() {
        rig.world(0, 1).getFirst().say(Rig.broadcast(0, 8, false));
        rig.pass(Duration.ofMinutes(2));
        assertThat(rig.waitLog).containsExactly("call 1 on group 0 (broadcast) has waited a minute for rank 1 to post");
    }

    @Test
    void namesTheCollectiveThatWaitsForATransfer() {
        rig.world(0, 0).forEach(host -> host.say(Rig.broadcast(1, 8, false)));
        rig.pass(Duration.ofMinutes(2));
        assertThat(rig.waitLog)
                .containsExactly("call 1 on group 0 (broadcast) has waited a minute for rank 1 to let data through");
    }

    @Test
    void doesNotTakeAHostsFaultForAnAlltoall() {
        rig.world(0, 1).getFirst().say(new BadRequest(1, 0, Fault.badRequest("no")));
        rig.pass(Duration.ofMinutes(2));
        assertThat(rig.waitLog).containsExactly("call 1 on group 0 (unknown) has waited a minute for rank 1 to post");
    }

    @Test
    void endsEverySessionWithinTheTimeOutWhenAServerIsCutOff() {
        List<Host> hosts = rig.world(0, 1, 2);
        rig.pass(Duration.ofMillis(5050));
        rig.cuts.addAll(List.of(Set.of(2, 0), Set.of(2, 1)));
        rig.pass(Rig.PEER_TIMEOUT.minusSeconds(5));
        assertThat(rig.engine(0).abortCause()).isNull();

        rig.pass(Duration.ofSeconds(5));
        assertThat(hosts.get(0).heard.getLast()).contains("server 2 was lost");
        assertThat(hosts.get(1).heard.getLast()).contains("server 2 was lost");
        assertThat(hosts.get(2).heard.getLast()).contains("server 0 was lost");
        assertThat(rig.events)
                .allMatch(event -> event.kind() == ServerEvent.Kind.SERVER_LOST)
                .extracting(ServerEvent::subject)
                .containsExactlyInAnyOrder(2, 2, 0);
        rig.pass(Duration.ofSeconds(3));
        assertThat(IntStream.range(0, 3)).allMatch(server -> rig.engine(server).hasStopped());
    }

    @Test
    void findsACutThatOnlyACollectiveCrosses() {
        List<Host> hosts = rig.world(1, 2);
        rig.cuts.add(Set.of(1, 2));
        hosts.forEach(host -> host.say(Rig.request(1, 2, 8)));
        rig.settle();
        hosts.forEach(Host::completeTransfers);
        rig.pass(Rig.PEER_TIMEOUT);
        assertThat(hosts).allSatisfy(host -> assertThat(host.heard.getLast()).containsPattern("server [12] was lost"));
    }

    @Test
    void forgivesARunThatWasSuspended() {
        rig.world(0, 1, 2);
        rig.cuts.add(Set.of(0, 2));
        rig.pass(Duration.ofSeconds(2));
        rig.skip(Duration.ofHours(1));
        assertThat(rig.engine(0).abortCause()).isNull();
    }

    @Test
    void failsAJobThatLostARankWhileAnotherIsStopped() {
        List<Host> hosts = rig.world(0, 1, 2);
        hosts.forEach(host -> host.say(Rig.request(1, 3, 8)));
        rig.settle();
        hosts.subList(0, 2).forEach(Host::completeTransfers);
        rig.settle();
        hosts.get(1).server.onLost("it was killed");
        rig.settle();
        assertThat(hosts.get(0).heard.getLast()).contains("rank 1 was lost: it was killed");
        assertThat(rig.events).containsExactly(new ServerEvent(ServerEvent.Kind.RANK_LOST, 1, "it was killed"));
    }

    @Test
    void failsAHugeJobThatLostARankWithoutWaitingForItsTurns() {
        List<Host> hosts = rig.world(0, 1);
        hosts.forEach(host -> host.say(Rig.request(1, 2, 1L << 38)).say(Rig.request(2, 2, 8)));
        rig.settle();
        hosts.forEach(Host::completeTransfers);
        hosts.get(1).server.onLost("it was killed");
        rig.settle();
        assertThat(hosts.get(0).heard)
                .filteredOn(heard -> heard.contains("rank 1 was lost: it was killed"))
                .hasSize(2);
    }
}
