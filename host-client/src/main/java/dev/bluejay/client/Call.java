package dev.bluejay.client;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import org.jspecify.annotations.Nullable;

/** The arguments of one collective call. */
record Call(Operation operation, Side send, Side receive) {
    /** A broadcast always is. */
    static Call inPlace(Operation operation, Side buffer) {
        return new Call(operation, buffer, buffer);
    }

    boolean isInPlace() {
        return send.equals(receive);
    }

    boolean isBroadcastFrom(int member) {
        return operation.kind() == Operation.Kind.BROADCAST && operation.root() == member;
    }

    /** Finds what the server would, and what only the host can see. */
    @Nullable
    Fault findFault(int members, int self) {
        Fault fault = findBufferFault(self);
        if (fault == null) {
            HostBuffer from = send.describe(Keys.NONE);
            HostBuffer to = receive.describe(Keys.NONE);
            fault = new Request(0, 0, from, to, RouteChoice.STAGED, false, operation, false).findFault(members);
        }
        return fault == null && trimmed(members, self).overlapsInPart(members, self)
                ? Fault.badRequest("the send and receive buffers overlap")
                : fault;
    }

    /** That part of {@link #findFault} whose answer may change, since memory can be closed. */
    @Nullable
    Fault findBufferFault(int self) {
        String flaw = send.findFlaw();
        if (flaw != null) {
            return Fault.badRequest("the send buffer " + flaw);
        }
        flaw = receive.memory().isReadOnly() && !isBroadcastFrom(self) ? "is read-only" : receive.findFlaw();
        return flaw == null ? null : Fault.badRequest("the receive buffer " + flaw);
    }

    /** The same, with only the memory that the servers need. An allgather in place sends just this member's block. */
    Call trimmed(int members, int self) {
        boolean gathersInPlace = operation.equals(Operation.ALLGATHER) && isInPlace();
        return new Call(operation, gathersInPlace ? send.block(self) : send.trimmed(members), receive.trimmed(members));
    }

    static boolean blocksOverlap(HostBuffer send, HostBuffer receive, int member) {
        long start = Math.max(send.blockAddress(member), receive.blockAddress(member));
        return start < send.blockAddress(member) + send.blockBytes(member)
                && start < receive.blockAddress(member) + receive.blockBytes(member);
    }

    /** Blocks that coincide wholly are merely in place. */
    private boolean overlapsInPart(int members, int self) {
        if (operation.equals(Operation.ALLGATHER)) {
            HostBuffer from = send.describe(Keys.NONE);
            HostBuffer to = receive.describe(Keys.NONE);
            for (int member = 0; member < members; member++) {
                if (blocksOverlap(from, to, member) && (member != self || from.address() != to.blockAddress(self))) {
                    return true;
                }
            }
            return false;
        }
        long distance = Math.abs(send.memory().address() - receive.memory().address());
        return send.blocks() instanceof Blocks.Even
                && distance > 0
                && distance < send.memory().byteSize();
    }
}
