package dev.bluejay.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.Rig.Host;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How long a server keeps a request. The simulation checks the bytes that a repeated one moves. */
class KeptRequestsTest {
    private static final List<Member> ALONE = List.of(new Member(0, 0));

    /** A kept request counts twice while it is open, so a session has room for one such and not for two. */
    private static final int MANY_KEYS = (int) (Limits.TABLE_ENTRIES * 2 / 5);

    private final Rig rig = new Rig(1);

    @Test
    void repeatsTheLastRequestThatWasKept() {
        Host host = rig.world(0).getFirst();
        host.say(Rig.broadcast(0, 0, true)).say(Rig.broadcast(9, 0, false)).say(new Repeat(2, 0));
        rig.settle();
        assertThat(host.heard).contains("Immediate 2");

        host.say(Rig.broadcast(9, 0, true)).say(new Repeat(3, 0));
        rig.settle();
        assertThat(host.heard.getLast()).contains("cookie=3", "the root 9 is not one of 1 ranks");
    }

    @Test
    void failsTheRepeatsOfARequestThatItCannotDecodeRatherThanPostAnOlderOne() {
        Host host = rig.world(0).getFirst();
        HostBuffer table = new HostBuffer(0, 0, 0, Datatype.BYTE, new Blocks.Uneven(new long[1], new long[1]));
        host.say(Rig.broadcast(0, 0, true))
                .say(new Request(2, 0, table, table, RouteChoice.STAGED, false, Operation.broadcast(0), true))
                .say(new Repeat(3, 0));
        rig.settle();
        assertThat(host.heard).anySatisfy(heard -> assertThat(heard).contains("cookie=3", "has a table of counts"));

        host.say(Rig.broadcast(0, 0, true)).say(new Repeat(4, 0));
        rig.settle();
        assertThat(host.heard).contains("Immediate 4");
    }

    @Test
    void refusesToRepeatWhatOnlyAnotherMemberHasKept() {
        List<Host> hosts = rig.world(0, 0);
        hosts.get(0).say(Rig.broadcast(0, 0, true));
        hosts.get(1).say(Rig.broadcast(0, 0, false)).say(new Repeat(2, 0));
        assertThat(hosts.get(1).heard.getLast()).contains("Refusal", "group 0 has no request to repeat");
    }

    @Test
    void countsARequestAgainstItsSessionUntilItIsReplacedOrItsGroupIsClosed() {
        Host host = rig.world(0).getFirst();
        keepLarge(host, 0);
        keepLarge(host, 0);
        host.say(new CloseGroup(0)).say(new OpenGroup(1, ALONE)).say(new OpenGroup(2, ALONE));
        keepLarge(host, 1);
        assertThat(host.heard).noneMatch(message -> message.contains("Refusal"));

        keepLarge(host, 2);
        assertThat(host.heard).anyMatch(message -> message.contains("members, counts and keys"));
    }

    private void keepLarge(Host host, long group) {
        Keys keys = new Keys(Collections.nCopies(MANY_KEYS, 1L), 0);
        HostBuffer send = new HostBuffer(0, 0, keys, Datatype.BYTE, new Blocks.Even(0));
        HostBuffer receive = new HostBuffer(0, 0, 0, Datatype.BYTE, new Blocks.Even(0));
        host.say(new Request(1, group, send, receive, RouteChoice.STAGED, false, Operation.ALLTOALL, true));
        rig.settle();
    }
}
