package dev.bluejay.transport;

import static dev.bluejay.transport.TransferList.TRANSFER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransferListTest {
    private record Transfer(long localAddress, long remoteAddress, long bytes) {}

    private record FakeRegion(long pieceBytes) implements Region {
        @Override
        public List<Long> keysOf(MemorySegment part) {
            return List.of();
        }

        @Override
        public void close() {}
    }

    private TransferList list = new TransferList(new FakeRegion(0));

    @Test
    void joinsATransferThatContinuesTheLastAtBothEnds() {
        list.add(100, 500, 10, 7);
        list.add(110, 510, 5, 7);
        assertThat(transfers()).containsExactly(new Transfer(100, 500, 15));
    }

    @Test
    void keepsApartTransfersThatMeetAtOneEndOnly() {
        list.add(100, 500, 10, 7);
        list.add(110, 600, 10, 7);
        list.add(200, 610, 10, 7);
        assertThat(transfers())
                .containsExactly(new Transfer(100, 500, 10), new Transfer(110, 600, 10), new Transfer(200, 610, 10));
    }

    @Test
    void keepsApartTransfersUnderDifferentKeys() {
        list.add(100, 500, 10, 7);
        list.add(110, 510, 10, 8);
        assertThat(transfers()).containsExactly(new Transfer(100, 500, 10), new Transfer(110, 510, 10));
        assertThat(list.remoteKey(1)).isEqualTo(8);
    }

    @Test
    void cutsWhereThePiecesOfTheLocalRegionMeet() {
        list = new TransferList(new FakeRegion(64));
        list.add(100, 500, 10, 7);
        list.add(110, 510, 90, 7);
        assertThat(transfers())
                .containsExactly(new Transfer(100, 500, 28), new Transfer(128, 528, 64), new Transfer(192, 592, 8));
    }

    @Test
    void joinsUpToTheLongestTransferAndNoFurther() {
        list.add(0, 0, TRANSFER_BYTES - 1, 7);
        list.add(TRANSFER_BYTES - 1, TRANSFER_BYTES - 1, 1, 7);
        list.add(TRANSFER_BYTES, TRANSFER_BYTES, 1, 7);
        assertThat(transfers())
                .containsExactly(new Transfer(0, 0, TRANSFER_BYTES), new Transfer(TRANSFER_BYTES, TRANSFER_BYTES, 1));
    }

    @Test
    void keepsItsEntriesAsItGrows() {
        List<Transfer> added = IntStream.range(0, 1000)
                .mapToObj(i -> new Transfer(10_000L * i, 20_000L * i, i + 1))
                .toList();
        added.forEach(transfer -> list.add(transfer.localAddress(), transfer.remoteAddress(), transfer.bytes(), 7));
        assertThat(transfers()).isEqualTo(added);
    }

    @Test
    void forgetsTheLastUseOnReset() {
        list.add(100, 500, 10, 7);
        list.reset(Direction.WRITE);
        list.add(110, 510, 5, 7);
        assertThat(transfers()).containsExactly(new Transfer(110, 510, 5));
        assertThat(list.direction()).isEqualTo(Direction.WRITE);
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 0, TRANSFER_BYTES + 1})
    void refusesALengthOutOfRange(long bytes) {
        assertThatIllegalArgumentException().isThrownBy(() -> list.add(0, 0, bytes, 7));
    }

    private List<Transfer> transfers() {
        return IntStream.range(0, list.size())
                .mapToObj(i -> new Transfer(list.localAddress(i), list.remoteAddress(i), list.bytes(i)))
                .toList();
    }
}
