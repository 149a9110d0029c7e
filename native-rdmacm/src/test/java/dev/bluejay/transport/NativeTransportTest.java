package dev.bluejay.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The Java face, over the provider on which a send is visible at once, so that a test can build a batch of events. */
class NativeTransportTest extends TransportFixture {
    @Override
    String provider() {
        return "local";
    }

    @Test
    void listsTheProvidersWhenOneIsUnknown() {
        assertThatThrownBy(() -> NativeTransport.open("pigeon", DEADLINE))
                .isInstanceOf(TransportException.class)
                .hasMessageContainingAll("pigeon", "local", "rdmacm");
    }

    @Test
    void dropsTheEventsOfALaneThatAListenerCloses() {
        Link first = connect();
        Link second = connect();
        Link third = connect();
        List.of(first, second, third).forEach(NativeTransportTest::sendThree);
        first.server().events().onArrival = () -> {
            first.server().lane().close();
            second.server().lane().close();
        };
        assertThat(server.poll()).isEqualTo(4);
        assertThat(first.server().events().messages).hasSize(1);
        assertThat(second.server().events().messages).isEmpty();
        assertThat(third.server().events().messages).hasSize(3);
    }

    @Test
    void endsTheBatchWhenAListenerClosesTheTransport() {
        Link link = connect();
        sendThree(link);
        link.server().events().onArrival = server::close;
        assertThat(server.poll()).isEqualTo(1);
    }

    @Test
    void keepsTheRestOfTheBatchWhenAListenerThrows() {
        Link link = connect();
        sendThree(link);
        link.server().events().onArrival = server::poll;
        assertThatIllegalStateException().isThrownBy(server::poll).withMessageContaining("must not poll");
        link.server().events().onArrival = () -> {};
        assertThat(server.poll()).isEqualTo(2);
        assertThat(link.server().events().messages).containsExactly(pattern(0, 8), pattern(1, 8), pattern(2, 8));
    }

    @Test
    void tellsManyLanesApart() {
        List<Link> links = IntStream.range(0, 20).mapToObj(i -> connect()).toList();
        IntStream.range(0, 10).forEach(i -> links.get(2 * i).server().lane().close());
        IntStream.range(0, 20).forEach(i -> links.get(i).host().lane().tryNotify(i));
        assertThat(server.poll()).isEqualTo(10);
        for (int i = 1; i < 20; i += 2) {
            assertThat(links.get(i).server().events().immediates).containsExactly(i);
        }
    }

    @Test
    void throwsOrDeclinesAfterClose() {
        Link link = connect();
        Buffer staging = buffer(link.server(), Access.LOCAL, new byte[8]);
        TransferList read = whole(Direction.READ, staging, buffer(link.host(), Access.REMOTE_READ, new byte[8]));
        Lane lane = link.server().lane();
        staging.region().close();
        assertThatIllegalStateException().isThrownBy(() -> lane.post(read, 0));

        server.close();
        assertThat(lane.trySend(new byte[1])).isFalse();
        assertThat(lane.tryNotify(1)).isFalse();
        assertThat(lane.post(read, 0)).isZero();
        assertThatIllegalStateException().isThrownBy(server::poll);
        assertThatIllegalStateException().isThrownBy(() -> server.await(1));
        assertThatIllegalStateException().isThrownBy(() -> server.register(staging.memory(), Access.LOCAL));
        lane.close();
        staging.region().close();
    }

    @Test
    void refusesPostsFromAHostAndWithAnotherTransportsRegion() {
        Link link = connect();
        Buffer hosts = buffer(link.host(), Access.REMOTE_READ, new byte[8]);
        TransferList read = whole(Direction.READ, hosts, hosts);
        assertThatIllegalStateException().isThrownBy(() -> link.host().lane().post(read, 0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> link.server().lane().post(read, 0));
    }

    @Test
    void saysWhyMemoryCannotBeRegistered() {
        MemorySegment memory = arena.allocate(8);
        assertThatThrownBy(() -> server.register(MemorySegment.ofArray(new byte[8]), Access.REMOTE_READ))
                .hasMessageContaining("heap");
        assertThatThrownBy(() -> server.register(memory.asReadOnly(), Access.REMOTE_WRITE))
                .hasMessageContaining("read-only");
        assertThatThrownBy(() -> server.register(memory.asSlice(0, 0), Access.LOCAL))
                .hasMessageContaining("0 bytes");
        assertThatThrownBy(() -> open().register(memory, Access.LOCAL)).hasMessageContaining("listen or connect first");
    }

    @Test
    void allocatesNothingToPostCompleteAndPoll() {
        Link link = connect();
        Buffer staging = buffer(link.server(), Access.LOCAL, new byte[8]);
        TransferList read = whole(Direction.READ, staging, buffer(link.host(), Access.REMOTE_READ, new byte[8]));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int rounds = 10_000;
        // The first rounds link the call sites, which allocates.
        pollUntil(() -> {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < rounds; i++) {
                link.server().lane().post(read, 0);
                server.poll();
                server.poll();
            }
            return threads.getCurrentThreadAllocatedBytes() == before;
        });
        assertThat(link.server().events().completions).isGreaterThanOrEqualTo(rounds);
    }

    private static void sendThree(Link link) {
        for (int i = 0; i < 3; i++) {
            assertThat(link.host().lane().trySend(pattern(i, 8))).isTrue();
        }
    }
}
