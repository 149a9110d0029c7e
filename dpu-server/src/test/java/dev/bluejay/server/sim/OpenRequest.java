package dev.bluejay.server.sim;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.sim.Call.Flaw;
import dev.bluejay.server.sim.Call.Layout;
import dev.bluejay.server.sim.Call.Part;
import dev.bluejay.transport.Access;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;

/** One rank's buffers for a call, registered from its posting to its outcome. */
final class OpenRequest {
    private static final byte GAP = 0x5a;

    /** Starts each call's buffers at another place within a piece. */
    private static final long ADDRESS_STRIDE = (1L << 32) + 1237;

    private final Call call;
    private final int rank;
    private final int member;
    private final long postedNs;
    private final Part part;
    private final HostMemory memory;
    private final byte[] received;
    private final HostBuffer send;
    private final HostBuffer receive;
    private RouteChoice route;

    OpenRequest(Call call, int rank, RouteChoice route, HostMemory memory, long postedNs) {
        this.route = route;
        this.postedNs = postedNs;
        this.call = call;
        this.rank = rank;
        this.memory = memory;
        member = call.group().ranks().indexOf(rank);
        part = call.parts().get(member);
        byte[] sent = gaps(part.send());
        for (int to = 0; to < call.parts().size(); to++) {
            call.copyBlock(
                    member, to, sent, part.send().blockOffset(to), part.send().blockBytes(to));
        }
        received = part.inPlace() ? sent : gaps(part.receive());
        if (route.direct()) {
            call.copyBlock(
                    member,
                    member,
                    received,
                    part.receive().blockOffset(member),
                    part.receive().blockBytes(member));
        }
        long sendAddress = (call.number() + 1L) * ADDRESS_STRIDE;
        long receiveAddress = part.inPlace() ? sendAddress : sendAddress + sent.length;
        send = register(
                sendAddress, sent, part.send(), Access.REMOTE_READ, Flaw.WRONG_SEND_KEY, Flaw.SHORT_SEND_REGION);
        receive = register(
                receiveAddress,
                received,
                part.receive(),
                Access.REMOTE_WRITE,
                Flaw.WRONG_RECEIVE_KEY,
                Flaw.SHORT_RECEIVE_REGION);
    }

    Call call() {
        return call;
    }

    boolean isDirect() {
        return route.direct();
    }

    void onRerouted() {
        route = RouteChoice.STAGED;
    }

    long postedNs() {
        return postedNs;
    }

    HostMessage message() {
        long group = call.group().id();
        return switch (part.flaw()) {
            case HOST_CANNOT_PIN ->
                new BadRequest(call.number(), group, new Fault(Fault.Kind.NO_MEMORY, "cannot pin the buffer"));
            case SHORT_BUFFER ->
                new Request(call.number(), group, send, withCount(receive, received.length + 1L), route);
            case OVERFLOWING_COUNT ->
                new Request(call.number(), group, withCount(send, Long.MAX_VALUE), receive, route);
            case EXTRA_KEY -> new Request(call.number(), group, send, withExtraKey(receive), route);
            default -> new Request(call.number(), group, send, receive, route, call.isMarkedRecoverableBy(member));
        };
    }

    /** Checks that every block is right, and everything between them untouched. */
    void checkData(String when) {
        int wrong = findWrongByte();
        if (wrong >= 0) {
            throw new Violation("byte " + wrong + " of " + received.length + " is wrong on rank " + rank + " in " + call
                    + ", " + when);
        }
    }

    boolean hasAllData() {
        return findWrongByte() < 0;
    }

    /** After a failure the blocks may hold anything, but the gaps may not. */
    void checkGaps() {
        copyIncomingBlocks(received);
        checkData("in a gap, after it failed");
    }

    void release() {
        memory.deregister(send.keys());
        memory.deregister(receive.keys());
    }

    private int findWrongByte() {
        byte[] expected = gaps(part.receive());
        copyIncomingBlocks(expected);
        return Arrays.mismatch(expected, received);
    }

    private void copyIncomingBlocks(byte[] buffer) {
        Layout layout = part.receive();
        for (int from = 0; from < call.parts().size(); from++) {
            call.copyBlock(from, member, buffer, layout.blockOffset(from), layout.blockBytes(from));
        }
    }

    private HostBuffer register(
            long address, byte[] bytes, Layout layout, Access access, Flaw wrongKey, Flaw shortRegion) {
        MemorySegment region = MemorySegment.ofArray(bytes);
        Keys keys = memory.register(
                address,
                bytes.length,
                part.flaw() == shortRegion ? region.asSlice(0, bytes.length * 3L / 4) : region,
                part.flaw() == wrongKey ? Access.LOCAL : access,
                part.flaw() == shortRegion || part.flaw() == wrongKey);
        return new HostBuffer(address, bytes.length, keys, layout.datatype(), layout.blocks());
    }

    /** One byte longer too, since nobody looks at the keys of an empty buffer. */
    private HostBuffer withExtraKey(HostBuffer buffer) {
        Keys keys = new Keys(Collections.nCopies(memory.rails() + 1, 0L), 0);
        return new HostBuffer(buffer.address(), buffer.lengthBytes() + 1, keys, buffer.datatype(), buffer.blocks());
    }

    private static HostBuffer withCount(HostBuffer buffer, long count) {
        return new HostBuffer(
                buffer.address(), buffer.lengthBytes(), buffer.keys(), Datatype.INT16, new Blocks.Even(count));
    }

    private static byte[] gaps(Layout layout) {
        byte[] buffer = new byte[layout.lengthBytes()];
        Arrays.fill(buffer, GAP);
        return buffer;
    }
}
