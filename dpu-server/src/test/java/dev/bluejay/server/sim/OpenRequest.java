package dev.bluejay.server.sim;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.sim.Call.Flaw;
import dev.bluejay.server.sim.Call.Layout;
import dev.bluejay.server.sim.Call.Part;
import dev.bluejay.server.sim.HostMemory.Registration;
import dev.bluejay.server.sim.HostMemory.Watcher;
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
    private final SharedBlocks shared;
    private final byte[] received;
    private final HostBuffer send;
    private final HostBuffer receive;
    private RouteChoice route;

    OpenRequest(Call call, int rank, RouteChoice route, HostMemory memory, SharedBlocks shared, long postedNs) {
        this.route = route;
        this.postedNs = postedNs;
        this.call = call;
        this.rank = rank;
        this.memory = memory;
        this.shared = shared;
        member = call.group().ranks().indexOf(rank);
        part = call.parts().get(member);
        received = gaps(part.receive());
        byte[] sent = part.inPlace() ? received : gaps(part.send());
        int sendOffset = part.inPlace() && part.sharesBlocks() ? part.receive().blockOffset(member) : 0;
        copyOutgoingBlocks(sent, sendOffset);
        if (part.hasSender(member) && (route.direct() || part.sharesBlocks())) {
            copyIncomingBlock(member, received);
        }
        long receiveAddress = (call.bufferNumber() + 1L) * ADDRESS_STRIDE;
        long sendAddress = receiveAddress + (part.inPlace() ? sendOffset : received.length);
        MemorySegment sendBytes =
                MemorySegment.ofArray(sent).asSlice(sendOffset, part.send().lengthBytes());
        send = register(sendAddress, sendBytes, part.send(), Access.REMOTE_READ);
        // Some roots have a buffer that may only be read.
        receive = part.isBroadcast() && part.hasSender(member) && call.bufferNumber() % 2 == 0
                ? send
                : register(receiveAddress, MemorySegment.ofArray(received), part.receive(), Access.REMOTE_WRITE);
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
            case SHORT_BUFFER -> request(part.operation(), send, withCount(receive, received.length + 1L));
            case OVERFLOWING_COUNT -> request(part.operation(), withCount(send, Long.MAX_VALUE), receive);
            case EXTRA_KEY -> request(part.operation(), send, withExtraKey(receive));
            case NO_SUCH_ROOT -> request(Operation.broadcast(call.parts().size()), send, receive);
            default -> request(part.operation(), send, receive);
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

    private Request request(Operation operation, HostBuffer from, HostBuffer to) {
        boolean recoverable = call.isMarkedRecoverableBy(member);
        return new Request(
                call.number(), call.group().id(), from, to, route, recoverable, operation, call.isPersistent());
    }

    private void copyOutgoingBlocks(byte[] buffer, int offset) {
        Layout layout = part.send();
        int blocks = part.sharesBlocks() ? 1 : call.parts().size();
        for (int to = 0; part.hasSender(member) && to < blocks; to++) {
            call.copyBlock(member, to, buffer, offset + layout.blockOffset(to), layout.blockBytes(to));
        }
    }

    private void copyIncomingBlocks(byte[] buffer) {
        for (int from = 0; from < call.parts().size(); from++) {
            if (part.hasSender(from)) {
                copyIncomingBlock(from, buffer);
            }
        }
    }

    private void copyIncomingBlock(int from, byte[] buffer) {
        call.copyBlock(
                from,
                member,
                buffer,
                part.receive().blockOffset(from),
                part.receive().blockBytes(from));
    }

    private HostBuffer register(long address, MemorySegment bytes, Layout layout, Access access) {
        boolean sends = access == Access.REMOTE_READ;
        boolean wrongKey = part.flaw() == (sends ? Flaw.WRONG_SEND_KEY : Flaw.WRONG_RECEIVE_KEY);
        boolean shortRegion = part.flaw() == (sends ? Flaw.SHORT_SEND_REGION : Flaw.SHORT_RECEIVE_REGION);
        Registration registration = new Registration(
                address,
                shortRegion ? bytes.asSlice(0, bytes.byteSize() * 3 / 4) : bytes,
                wrongKey ? Access.LOCAL : access,
                shortRegion || wrongKey,
                part.sharesBlocks() ? shared.watch(call, member, bytes) : Watcher.NONE);
        Keys keys = memory.register(call.bufferNumber(), !sends, layout.lengthBytes(), registration);
        return new HostBuffer(address, layout.lengthBytes(), keys, layout.datatype(), layout.blocks());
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
