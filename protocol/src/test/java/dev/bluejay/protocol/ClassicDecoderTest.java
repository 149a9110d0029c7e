package dev.bluejay.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.wire.Classic.ClassicRequest;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassicDecoderTest {
    private static final int RANKS = 2;

    @Test
    void readsThreeDoublesReceivedAsSixIntsUnderAKeyWithItsTopBitSet() throws Exception {
        byte[] bytes = HexFormat.of()
                .parseHex("088020" + "1003" + "180b" + "20ffffffff0f" + "288040" + "3006" + "3805" + "4002" + "4809");

        assertThat(ClassicDecoder.decode(bytes, RANKS))
                .isEqualTo(new Request(
                        9,
                        0,
                        new HostBuffer(4096, 48, 0xffffffffL, Datatype.BYTE, new Blocks.Even(24)),
                        new HostBuffer(8192, 48, 2, Datatype.BYTE, new Blocks.Even(24))));
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1 2 13 16 17 18 22 33 38",
        "2, 3 4 25 27",
        "4, 5 6 10 14 28",
        "8, 7 8 9 11 19 26 29 30 31 32 34 35 39 41",
        "16, 12 36 40",
        "32, 37 42"
    })
    void knowsTheSizeOfEveryType(long size, String codes) throws Exception {
        for (String code : codes.split(" ", -1)) {
            Request request = (Request) decode(1, Long.parseLong(code), Long.parseLong(code));

            assertThat(request.send().blockBytes(0)).as("type %s", code).isEqualTo(size);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1, 15, 15, is unknown",
        "1, 0, 0, is unknown",
        "1, 4294967297, 1, is unknown",
        "1, 20, 20, padded pair",
        "1, 11, 24, padded pair",
        "1, 5, 11, larger than the send type",
        "134217728, 11, 11, 2 GiB",
        "-1, 1, 1, 2 GiB"
    })
    void failsWhatTheClientHasNotRegistered(int count, long sendType, long receiveType, String cause) throws Exception {
        assertThat(((BadRequest) decode(count, sendType, receiveType)).fault().cause())
                .contains(cause);
    }

    @Test
    void takesOneByteForGoodbyeAndRefusesMissingFields() throws Exception {
        assertThat(ClassicDecoder.decode(new byte[] {42}, RANKS)).isEqualTo(new HostMessage.Goodbye());
        assertThatThrownBy(() -> ClassicDecoder.decode(new byte[] {8, 1}, RANKS))
                .hasMessageContaining("missing required fields");
    }

    private static HostMessage decode(int count, long sendType, long receiveType) throws ProtocolException {
        ClassicRequest request = ClassicRequest.newBuilder()
                .setSendBuf(4096)
                .setSendElems(count)
                .setSendDatatype(sendType)
                .setSendRkey(1)
                .setRecvBuf(8192)
                .setRecvElems(count)
                .setRecvDatatype(receiveType)
                .setRecvRkey(2)
                .setCookie(1)
                .build();
        return ClassicDecoder.decode(request.toByteArray(), RANKS);
    }
}
