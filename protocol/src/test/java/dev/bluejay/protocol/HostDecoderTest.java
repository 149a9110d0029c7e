package dev.bluejay.protocol;

import static dev.bluejay.protocol.wire.Wire.Collective.COLLECTIVE_ALLGATHER;
import static dev.bluejay.protocol.wire.Wire.Collective.COLLECTIVE_BROADCAST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.wire.Wire;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HostDecoderTest {
    private static final OpenGroup LARGE_GROUP = new OpenGroup(
            1,
            IntStream.range(0, 10_000)
                    .mapToObj(rank -> new Member(rank, rank / 32))
                    .toList());

    private final HostDecoder decoder = new HostDecoder();

    @Test
    void joinsTheFragmentsOfALongMessage() throws Exception {
        List<byte[]> fragments = HostEncoder.encode(LARGE_GROUP);

        assertThat(fragments).hasSizeGreaterThan(2).allMatch(bytes -> bytes.length <= Limits.MESSAGE_BYTES);
        for (byte[] fragment : fragments.subList(0, fragments.size() - 1)) {
            assertThat(decoder.decode(fragment)).isNull();
        }
        assertThat(decoder.decode(fragments.getLast())).isEqualTo(LARGE_GROUP);
        assertThat(decoder.decode(bytesOf(new HostMessage.Goodbye()))).isEqualTo(new HostMessage.Goodbye());
    }

    @Test
    void refusesAMessageBetweenFragments() throws Exception {
        decoder.decode(bytesOf(LARGE_GROUP));

        assertRefused(bytesOf(new HostMessage.Goodbye()), "between the fragments");
    }

    @Test
    void refusesFragmentsWithoutEnd() throws Exception {
        byte[] fragment = Wire.HostMessage.newBuilder()
                .setFragment(Wire.Fragment.newBuilder().setData(ByteString.copyFrom(new byte[2048])))
                .build()
                .toByteArray();
        for (int i = 0; i < Limits.JOINED_BYTES / 2048; i++) {
            decoder.decode(fragment);
        }

        assertRefused(fragment, "longer than the limit");
    }

    @Test
    void refusesGarbageAndTruncatedAndEmptyMessages() {
        byte[] hello = bytesOf(new Hello(1, "sesame", 0, 1));

        assertRefused(new byte[] {-1, -1, -1}, "malformed");
        assertRefused(Arrays.copyOf(hello, hello.length - 1), "malformed");
        assertRefused(new byte[0], "empty or of an unknown kind");
    }

    @Test
    void refusesAGreetingOfAnotherVersionOrAnImpossibleRank() {
        assertRefused(bytesOf(new Hello(2, "s", 0, 1)), "version 2 and the server version 1");
        assertRefused(bytesOf(new Hello(1, "s", 4, 4)), "the rank is 4");
        assertRefused(bytesOf(new Hello(1, "s", 0, -1)), "the number of ranks is 4294967295");
    }

    @Test
    void refusesAGroupWithNoMemberOrOneTwice() {
        assertRefused(bytesOf(new OpenGroup(1, List.of())), "lists 0 ranks");
        assertRefused(bytesOf(new OpenGroup(1, List.of(new Member(2, 0), new Member(2, 1)))), "rank 2 twice");
    }

    @Test
    void turnsAMalformedBufferIntoABadRequest() throws Exception {
        assertBad(request().setSend(buffer().setDatatypeValue(99)), "the send buffer has the unknown datatype 99");
        assertBad(request().setSend(buffer().addCounts(1)), "the send buffer has 1 counts but 0 displacements");
        assertBad(request().setSend(table().setCount(1)), "the send buffer has both one count and a table of counts");
    }

    @Test
    void turnsAnUnknownCollectiveIntoABadRequest() throws Exception {
        assertBad(request().setCollectiveValue(3), "the collective 3 is unknown");
    }

    @Test
    void takesNoTableForABufferOfOneBlock() throws Exception {
        String cause = " buffer holds one block, but has a table of counts";

        assertBad(request().setCollective(COLLECTIVE_BROADCAST).setSend(table()), "the send" + cause);
        assertBad(request().setCollective(COLLECTIVE_BROADCAST).setReceive(table()), "the receive" + cause);
        assertBad(request().setCollective(COLLECTIVE_ALLGATHER).setSend(table()), "the send" + cause);
    }

    @Test
    void gathersOneBlockIntoATable() throws Exception {
        Request request = (Request) decode(request()
                .setCollective(COLLECTIVE_ALLGATHER)
                .setSend(buffer().setCount(1))
                .setReceive(table()));

        assertThat(request.send().blocks()).isEqualTo(new Blocks.Single(1));
        assertThat(request.receive().blocks()).isEqualTo(new Blocks.Uneven(new long[] {1}, new long[] {0}));
    }

    @Test
    void ignoresTheRootOfACollectiveThatHasNone() throws Exception {
        assertThat(((Request) decode(request().setRoot(5))).operation()).isEqualTo(Operation.ALLTOALL);
        assertThat(((Request) decode(
                                request().setCollective(COLLECTIVE_ALLGATHER).setRoot(5)))
                        .operation())
                .isEqualTo(Operation.ALLGATHER);
    }

    @Test
    void keepsAPeersTextToOneBoundedLine() {
        Fault fault = Fault.badRequest("a\nb\033[2J" + "€".repeat(5000));

        assertThat(fault.cause()).startsWith("a?b?[2J").hasSize(Limits.CAUSE_CHARS);
        assertThat(new ServerMessage.Failure(-1, fault).encode()).hasSizeLessThan(Limits.MESSAGE_BYTES);
    }

    @Test
    void boundsAVote() throws ProtocolException {
        HostMessage most = new HostMessage.Vote(-1, Limits.RANKS, Collections.nCopies(16, -1L));

        assertThat(decoder.decode(bytesOf(most))).isEqualTo(most);
        assertRefused(bytesOf(new HostMessage.Vote(1, 2, Collections.nCopies(17, 0L))), "the length of a vote is 17");
        assertRefused(bytesOf(new HostMessage.Vote(1, 0, List.of())), "must have a voter");
        assertRefused(bytesOf(new HostMessage.Vote(1, -1, List.of())), "the number of voters is 4294967295");
    }

    private static Wire.Buffer.Builder buffer() {
        return Wire.Buffer.newBuilder().setDatatype(Wire.Datatype.DATATYPE_BYTE);
    }

    private static Wire.Buffer.Builder table() {
        return buffer().addCounts(1).addDisplacements(0);
    }

    private static Wire.Request.Builder request() {
        return Wire.Request.newBuilder()
                .setCookie(7)
                .setGroup(8)
                .setSend(buffer())
                .setReceive(buffer());
    }

    private HostMessage decode(Wire.Request.Builder request) throws ProtocolException {
        return decoder.decode(
                Wire.HostMessage.newBuilder().setRequest(request).build().toByteArray());
    }

    private void assertBad(Wire.Request.Builder request, String cause) throws ProtocolException {
        assertThat(decode(request)).isEqualTo(new BadRequest(7, 8, Fault.badRequest(cause)));
    }

    private void assertRefused(byte[] bytes, String cause) {
        assertThatThrownBy(() -> decoder.decode(bytes))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(cause);
    }

    private static byte[] bytesOf(HostMessage message) {
        return HostEncoder.encode(message).getFirst();
    }
}
