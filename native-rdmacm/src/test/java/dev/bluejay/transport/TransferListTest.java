package dev.bluejay.transport;

import static dev.bluejay.transport.TransferList.TRANSFER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransferListTest {
    private record Transfer(long localAddress, long remoteAddress, long bytes) {}

    private record FakeRegion(long key) implements Region {
        @Override
        public void close() {}
    }

    private final TransferList list = new TransferList(new FakeRegion(1));

    @Test
    void joinsATransferThatContinuesTheLastAtBothEnds() {
        list.add(100, 500, 10);
        list.add(110, 510, 5);
        assertThat(transfers()).containsExactly(new Transfer(100, 500, 15));
    }

    @Test
    void keepsApartTransfersThatMeetAtOneEndOnly() {
        list.add(100, 500, 10);
        list.add(110, 600, 10);
        list.add(200, 610, 10);
        assertThat(transfers())
                .containsExactly(new Transfer(100, 500, 10), new Transfer(110, 600, 10), new Transfer(200, 610, 10));
    }

    @Test
    void joinsUpToTheLongestTransferAndNoFurther() {
        list.add(0, 0, TRANSFER_BYTES - 1);
        list.add(TRANSFER_BYTES - 1, TRANSFER_BYTES - 1, 1);
        list.add(TRANSFER_BYTES, TRANSFER_BYTES, 1);
        assertThat(transfers())
                .containsExactly(new Transfer(0, 0, TRANSFER_BYTES), new Transfer(TRANSFER_BYTES, TRANSFER_BYTES, 1));
    }

    @Test
    void keepsItsEntriesAsItGrows() {
        List<Transfer> added = IntStream.range(0, 1000)
                .mapToObj(i -> new Transfer(10_000L * i, 20_000L * i, i + 1))
                .toList();
        added.forEach(transfer -> list.add(transfer.localAddress(), transfer.remoteAddress(), transfer.bytes()));
        assertThat(transfers()).isEqualTo(added);
    }

    @Test
    void forgetsTheLastUseOnReset() {
        list.add(100, 500, 10);
        list.reset(Direction.WRITE, 42);
        list.add(110, 510, 5);
        assertThat(transfers()).containsExactly(new Transfer(110, 510, 5));
        assertThat(list.direction()).isEqualTo(Direction.WRITE);
        assertThat(list.remoteKey()).isEqualTo(42);
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 0, TRANSFER_BYTES + 1})
    void refusesALengthOutOfRange(long bytes) {
        assertThatIllegalArgumentException().isThrownBy(() -> list.add(0, 0, bytes));
    }

    private List<Transfer> transfers() {
        return IntStream.range(0, list.size())
                .mapToObj(i -> new Transfer(list.localAddress(i), list.remoteAddress(i), list.bytes(i)))
                .toList();
    }
}
