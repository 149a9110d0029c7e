package dev.bluejay.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.Rig.Host;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may open a data lane, and what waits for what. */
class DirectRouteTest {
    private final Rig rig = new Rig(3);

    @Test
    void readsNothingOverALaneThatLacksTheSecret() {
        List<Host> hosts = rig.world(0, 1);
        Host stranger = rig.greetReadOnly(1, new OpenDataLane("guess", 0, 0, 1));
        assertThat(stranger.heard).singleElement().asString().contains("Refusal", "BLUEJAY_SECRET");

        openDataLane(1, 0);
        hosts.forEach(host -> host.say(direct(1, 2, 100)));
        rig.settle();
        assertThat(stranger.openPosts).isZero();
        assertThat(hosts.get(0).heard.getLast()).contains("its data lane to server 1 failed: it was never opened");
    }

    @Test
    void refusesALaneThatIsMeantForAnotherServerOrIsARanksSecond() {
        assertThat(rig.greetReadOnly(1, new OpenDataLane(Rig.SECRET, 0, 0, 2))
                        .heard
                        .getLast())
                .contains("this is server 1, not 2");
        assertThat(openDataLane(0, 1).heard).singleElement().asString().startsWith("Welcome");
        assertThat(openDataLane(0, 1).heard.getLast()).contains("rank 0 has opened a data lane here before");
    }

    @Test
    void keepsDataLanesAndSessionsApart() {
        assertThat(rig.greetReadOnly(0, new Hello(Limits.VERSION, Rig.SECRET, 0, 1))
                        .heard
                        .getLast())
                .contains("must begin with the greeting of a data lane");
        assertThat(rig.connect(1)
                        .say(new OpenDataLane(Rig.SECRET, 0, 0, 1))
                        .heard
                        .getLast())
                .contains("must begin with a greeting");
        assertThat(openDataLane(0, 1).say(new Goodbye()).closed).isTrue();
    }

    @Test
    void takesSoManyDataLanesAndNoMore() {
        IntStream.range(0, Limits.DATA_LANES)
                .forEach(rank ->
                        assertThat(openDataLane(rank, 1).heard.getLast()).startsWith("Welcome"));
        assertThat(openDataLane(Limits.DATA_LANES, 1).heard.getLast()).contains("at most 8192 data lanes");
    }

    @Test
    void closesADataLaneWhenItsRankDeparts() {
        List<Host> hosts = rig.world(0, 1);
        Host lane = openDataLane(0, 1);
        hosts.get(0).server.onLost("it was killed");
        rig.settle();
        assertThat(lane.closed).isTrue();
    }

    @Test
    void movesTheBlocksOfTheRanksThatHavePostedWhileOneIsLate() {
        List<Host> hosts = rig.world(0, 1, 2);
        List<Host> lanes = List.of(openDataLane(0, 1), openDataLane(1, 0));
        Host toTheLate = openDataLane(0, 2);
        hosts.subList(0, 2).forEach(host -> host.say(direct(1, 3, 100)));
        rig.settle();
        lanes.forEach(Host::completeTransfers);
        rig.settle();
        assertThat(hosts).extracting(host -> host.openPosts).containsExactly(1, 1, 0);
        assertThat(toTheLate.openPosts).isZero();
    }

    @Test
    void endsNoRequestUntilEveryServerHasWritten() {
        List<Host> hosts = rig.world(0, 1);
        List<Host> lanes = List.of(openDataLane(0, 1), openDataLane(1, 0));
        hosts.forEach(host -> host.say(direct(7, 2, 100)));
        rig.settle();
        lanes.forEach(Host::completeTransfers);
        rig.settle();
        hosts.get(0).completeTransfers();
        rig.settle();
        assertThat(hosts).allSatisfy(host -> assertThat(host.heard).hasSize(1));

        hosts.get(1).completeTransfers();
        rig.settle();
        assertThat(hosts).allSatisfy(host -> assertThat(host.heard).endsWith("Immediate 7"));
    }

    @Test
    void keepsAGroupStagedOnceItHasMetAnObstacle() {
        List<Host> hosts = rig.world(0, 1);
        Host lane = openDataLane(0, 1);
        Request plain = Rig.request(1, 2, 0);
        hosts.get(0).say(direct(1, 2, 0));
        hosts.get(1).say(new Request(1, 0, plain.send(), plain.receive(), RouteChoice.stagedFor("a firewall")));
        rig.settle();
        hosts.forEach(host -> host.say(direct(2, 2, 100)));
        rig.settle();
        assertThat(hosts.get(0).heard)
                .containsSubsequence(
                        "Rerouted[cookie=1, cause=a firewall]", "Immediate 1", "Rerouted[cookie=2, cause=a firewall]");
        assertThat(lane.openPosts).isZero();
    }

    @Test
    void refusesToNameAGroupAgainWhileAJobOfThatNameRuns() {
        List<Host> hosts = rig.world(0, 0);
        hosts.forEach(host -> host.say(direct(1, 2, 100)).say(new CloseGroup(0)));
        rig.settle();

        assertThat(hosts.get(0)
                        .say(new OpenGroup(0, List.of(new Member(0, 0))))
                        .heard
                        .getLast())
                .contains("group 0 was opened twice");
    }

    @Test
    void stagesACallFromTooManyPieces() {
        Host host = rig.world(0).getFirst();
        int pieces = Limits.DIRECT_PIECES + 1;
        HostBuffer buffer = new HostBuffer(
                0,
                4096L * pieces,
                new Keys(Collections.nCopies(pieces, 1L), 4096),
                Datatype.BYTE,
                new Blocks.Even(4096L * pieces));
        host.say(new Request(1, 0, buffer, buffer, RouteChoice.DIRECT));
        rig.settle();

        assertThat(host.heard.getLast()).startsWith("Rerouted").contains("rank 0 sends from more than 4096 pieces");
    }

    @Test
    void allocatesNothingForARead() {
        List<Host> hosts = rig.world(0, 0);
        hosts.forEach(host -> host.say(direct(1, 2, 1L << 30)));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        EngineSeam engine = rig.engine(0);
        long leastBytes = Long.MAX_VALUE;
        int reads = 0;
        // The JVM itself allocates while it links and specializes a call.
        for (int round = 0; round < 10; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int step = 0; step < 1000; step++) {
                engine.poll(0);
                reads += hosts.get(0).openPosts;
                hosts.get(0).completeTransfers();
                hosts.get(1).completeTransfers();
            }
            leastBytes = Math.min(leastBytes, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(reads).isGreaterThan(1000);
        assertThat(leastBytes).isZero();
    }

    /** Libraries duplicate their communicator for each thing that they have under way. */
    @Test
    void endsCallsAmongTheSameRanksInTheOrderOfTheirPostsButSmallOnesFirst() {
        List<Host> hosts = rig.world(0, 0);
        List<Integer> blockBytes = List.of(200_000, 200_000, 8, 200_000);
        for (int call = 1; call <= blockBytes.size(); call++) {
            Request plain = Rig.request(call, 2, blockBytes.get(call - 1));
            for (Host host : hosts) {
                host.say(new OpenGroup(call, List.of(new Member(0, 0), new Member(1, 0))));
                host.say(new Request(call, call, plain.send(), plain.receive(), RouteChoice.DIRECT));
            }
            rig.settle();
        }
        List<Integer> stepsAtEnds = new ArrayList<>();
        for (int step = 0; stepsAtEnds.size() < blockBytes.size() && step < 100_000; step++) {
            hosts.forEach(Host::completeTransfers);
            rig.settle();
            while (stepsAtEnds.size() < hosts.get(0).heard.size() - 1) {
                stepsAtEnds.add(step);
            }
        }

        assertThat(hosts.get(0).heard).endsWith("Immediate 3", "Immediate 1", "Immediate 2", "Immediate 4");
        assertThat(stepsAtEnds.get(1)).as("when the first large call ended").isLessThan(stepsAtEnds.getLast() / 2);
    }

    /** The large job's transfers never end here. */
    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void startsASmallCallWhileALargeOneOfOtherRanksIsUnderWay(boolean largeIsDirect, boolean smallIsDirect) {
        List<Host> hosts = rig.world(0, 0, 0, 0);
        for (int rank = 0; rank < 4; rank++) {
            int first = rank / 2 * 2;
            Request plain = Rig.request(1, 2, first == 0 ? 1 << 28 : 4);
            RouteChoice route = (first == 0 ? largeIsDirect : smallIsDirect) ? RouteChoice.DIRECT : RouteChoice.STAGED;
            hosts.get(rank)
                    .say(new OpenGroup(1 + first, List.of(new Member(first, 0), new Member(first + 1, 0))))
                    .say(new Request(1, 1 + first, plain.send(), plain.receive(), route));
            rig.settle();
        }
        assertThat(hosts.get(0).openPosts + hosts.get(1).openPosts).isPositive();
        assertThat(hosts.get(2).openPosts + hosts.get(3).openPosts).isPositive();
    }

    private Host openDataLane(int rank, int server) {
        return rig.greetReadOnly(server, new OpenDataLane(Rig.SECRET, rank, 0, server));
    }

    private static Request direct(int cookie, int members, long blockBytes) {
        Request plain = Rig.request(cookie, members, blockBytes);
        return new Request(cookie, 0, plain.send(), plain.receive(), RouteChoice.DIRECT);
    }
}
