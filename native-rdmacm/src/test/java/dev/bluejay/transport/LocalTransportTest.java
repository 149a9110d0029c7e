package dev.bluejay.transport;

import static dev.bluejay.transport.Access.LOCAL;
import static dev.bluejay.transport.Access.REMOTE_READ;
import static dev.bluejay.transport.Access.REMOTE_WRITE;
import static dev.bluejay.transport.Direction.READ;
import static dev.bluejay.transport.Direction.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocalTransportTest extends TransportContract {
    @Override
    String provider() {
        return "local";
    }

    @Test
    void keepsAKeyInvalidWhenItsEntryIsUsedAgain() {
        Link link = connect();
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[4096]);
        target.region().close();
        link.host().transport().register(target.memory(), REMOTE_WRITE);
        assertViolation(link, WRITE, target.memory(), target.key());
    }

    @Test
    void writesNothingOfABatchWhoseLastRangeWrapsAround() {
        Link link = connect();
        Buffer target = buffer(link.host(), REMOTE_WRITE, new byte[64]);
        Buffer staging = buffer(link.server(), LOCAL, pattern(1, 64));
        TransferList transfers = whole(WRITE, staging, target);
        transfers.add(staging.address(), -8, 16, target.key());
        assertLostAtBothEnds(link, transfers, "remote access error: 16 bytes at 0xfffffffffffffff8");
        assertThat(target.bytes()).isEqualTo(new byte[64]);
    }

    @Test
    void checksTheLocalRangeToo() {
        Link link = connect();
        Buffer source = buffer(link.host(), REMOTE_READ, new byte[65]);
        Buffer staging = buffer(link.server(), LOCAL, new byte[64]);
        assertLostAtBothEnds(link, whole(READ, staging, source), "local access error: 65 bytes");
    }

    @Test
    void namesAnAddressThatIsNotMapped() {
        Link link = connect();
        MemorySegment nowhere = MemorySegment.ofAddress(0x100).reinterpret(64);
        Buffer source = new Buffer(nowhere, link.host().transport().register(nowhere, REMOTE_READ));
        Buffer staging = buffer(link.server(), LOCAL, new byte[64]);
        assertLostAtBothEnds(link, whole(READ, staging, source), "cannot read the host's memory at 0x100");
    }

    @Test
    void deliversWhatWasSentBeforeALoss() {
        Link link = connect();
        assertThat(link.host().lane().trySend(pattern(1, 10))).isTrue();
        link.host().lane().close();
        pollUntil(link.server().events()::isLost, server);
        assertThat(link.server().events().messages).containsExactly(pattern(1, 10));
    }

    @Test
    void servesAQuietLaneBesideABusyOne() {
        Link busy = connect();
        Link quiet = connect();
        assertThat(quiet.host().lane().tryNotify(1)).isTrue();
        for (int round = 0; round < 2; round++) {
            IntStream.range(0, 1000).forEach(busy.host().lane()::tryNotify);
            server.poll();
        }
        assertThat(quiet.server().events().immediates).containsExactly(1);
    }

    @Test
    void holds65536RegionsAndRefusesMoreUntilOneIsClosed() {
        MemorySegment memory = arena.allocate(1);
        Region first = server.register(memory, LOCAL);
        for (int i = 1; i < 65_536; i++) {
            server.register(memory, LOCAL);
        }
        assertThatThrownBy(() -> server.register(memory, LOCAL)).hasMessageContaining("more than 65536 regions");
        first.close();
        assertThat(server.register(memory, LOCAL).keysOf(memory)).isNotEqualTo(first.keysOf(memory));
    }

    @Test
    void refusesANameThatIsTooLong() {
        assertThatThrownBy(() -> listen(open(), "x".repeat(100))).hasMessageContaining("1 to 99 bytes");
    }

    private static void assertLostAtBothEnds(Link link, TransferList transfers, String cause) {
        link.server().lane().post(transfers, 0);
        pollUntil(() -> link.server().events().isLost() && link.host().events().isLost(), link);
        assertThat(link.server().events().losses).singleElement().asString().contains(cause);
        assertThat(link.host().events().losses).isEqualTo(link.server().events().losses);
    }
}
