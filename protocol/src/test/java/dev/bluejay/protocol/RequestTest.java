package dev.bluejay.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bluejay.protocol.HostMessage.Request;
import org.junit.jupiter.api.Test;

class RequestTest {
    private static final int MEMBERS = 2;
    private static final HostBuffer GOOD = even(32, Datatype.INT32, 4);
    private static final HostBuffer ONE = single(4096, 4);

    @Test
    void matchesBlocksByBytesAndNotByType() {
        assertThat(fault(even(32, Datatype.COMPLEX128, 1))).isNull();
    }

    @Test
    void acceptsNullBuffersWithNoElements() {
        HostBuffer none = new HostBuffer(0, 0, 0, Datatype.BYTE, new Blocks.Even(0));

        assertThat(new Request(0, 0, none, none).findFault(MEMBERS)).isNull();
    }

    @Test
    void ignoresTheDisplacementOfAnEmptyBlock() {
        assertThat(fault(uneven(new long[] {0, 8}, new long[] {-5, 0}))).isNull();
    }

    @Test
    void findsSizesThatDisagree() {
        assertThat(fault(even(32, Datatype.INT32, 3)))
                .isEqualTo(new Fault(
                        Fault.Kind.SIZES_DISAGREE, "sizes disagree: blocks are sent as 16 bytes but received as 12"));
    }

    @Test
    void findsBlocksPastTheEnd() {
        assertThat(fault(even(31, Datatype.INT32, 4)).cause())
                .isEqualTo("the receive buffer holds 31 bytes, but its blocks need 32");
        assertThat(fault(uneven(new long[] {4, 1}, new long[] {5, 0})).cause()).endsWith("its blocks need 36");
    }

    @Test
    void findsABufferBeyondTheLimit() {
        assertThat(fault(even(1L << 50, Datatype.BYTE, 1L << 49)).cause()).contains("limit of 1 TiB");
    }

    @Test
    void findsOverflow() {
        assertThat(fault(even(32, Datatype.BYTE, 1L << 62)).cause()).contains("overflows");
        assertThat(fault(even(32, Datatype.COMPLEX128, 1L << 60)).cause()).contains("overflows");
        assertThat(fault(uneven(new long[] {1, 1}, new long[] {Long.MAX_VALUE, 0}))
                        .cause())
                .contains("overflows");
        assertThat(fault(new HostBuffer(Long.MAX_VALUE, 32, 1, Datatype.INT32, GOOD.blocks()))
                        .cause())
                .contains("outside the address space");
    }

    @Test
    void findsNegativeNumbersAndShortTables() {
        assertThat(fault(even(32, Datatype.INT32, -1)).cause()).contains("negative count -1");
        assertThat(fault(uneven(new long[] {1, 1}, new long[] {0, -1})).cause()).contains("negative displacement -1");
        assertThat(fault(uneven(new long[] {1}, new long[] {0})).cause()).contains("1 counts for 2 ranks");
    }

    @Test
    void findsARootOutsideTheGroup() {
        assertThat(fault(Operation.broadcast(1), ONE, ONE)).isNull();
        assertThat(fault(Operation.broadcast(2), ONE, ONE).cause()).isEqualTo("the root 2 is not one of 2 ranks");
        assertThat(fault(Operation.broadcast(-1), ONE, ONE).cause()).isEqualTo("the root -1 is not one of 2 ranks");
    }

    @Test
    void findsABroadcastThatWouldPassOnOtherBytesThanItGot() {
        assertThat(fault(Operation.broadcast(0), ONE, single(8192, 4)))
                .isEqualTo(Fault.badRequest("the send buffer of a broadcast is not its receive buffer"));
        assertThat(fault(Operation.broadcast(0), single(0, 0), single(8192, 0))).isNull();
    }

    @Test
    void needsRoomForOneBlockToSendAndForAllToGather() {
        assertThat(fault(Operation.ALLGATHER, ONE, GOOD)).isNull();
        assertThat(fault(Operation.ALLGATHER, single(4096, 5), GOOD).cause())
                .isEqualTo("the send buffer holds 16 bytes, but its blocks need 20");
        assertThat(fault(Operation.ALLGATHER, ONE, even(16, Datatype.INT32, 4)).cause())
                .isEqualTo("the receive buffer holds 16 bytes, but its blocks need 32");
    }

    private static Fault fault(Operation operation, HostBuffer send, HostBuffer receive) {
        return new Request(0, 0, send, receive, RouteChoice.STAGED, false, operation, false).findFault(MEMBERS);
    }

    private static HostBuffer single(long address, long count) {
        return new HostBuffer(address, 16, 1, Datatype.INT32, new Blocks.Single(count));
    }

    private static Fault fault(HostBuffer receive) {
        return new Request(0, 0, GOOD, receive).findFault(MEMBERS);
    }

    private static HostBuffer even(long lengthBytes, Datatype datatype, long count) {
        return new HostBuffer(4096, lengthBytes, 1, datatype, new Blocks.Even(count));
    }

    private static HostBuffer uneven(long[] counts, long[] displacements) {
        return new HostBuffer(4096, 32, 1, Datatype.INT32, new Blocks.Uneven(counts, displacements));
    }
}
