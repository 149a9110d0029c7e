package dev.bluejay.client;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import org.jspecify.annotations.Nullable;

/** The arguments of one alltoall. */
record Call(Side send, Side receive) {
    static Call inPlace(Side buffer) {
        return new Call(buffer, buffer);
    }

    boolean isInPlace() {
        return send.equals(receive);
    }

    /** Finds what the server would, and what only the host can see. */
    @Nullable
    Fault findFault(int members) {
        String flaw = send.findFlaw();
        if (flaw != null) {
            return Fault.badRequest("the send buffer " + flaw);
        }
        flaw = receive.memory().isReadOnly() ? "is read-only" : receive.findFlaw();
        if (flaw != null) {
            return Fault.badRequest("the receive buffer " + flaw);
        }
        Fault fault = new Request(0, 0, send.describe(Keys.NONE), receive.describe(Keys.NONE)).findFault(members);
        if (fault == null
                && send.blocks() instanceof Blocks.Even
                && trimmed(members).overlapsInPart()) {
            return Fault.badRequest("the send and receive buffers overlap");
        }
        return fault;
    }

    Call trimmed(int members) {
        return new Call(send.trimmed(members), receive.trimmed(members));
    }

    /** Even blocks that coincide wholly are merely in place. */
    private boolean overlapsInPart() {
        long distance = Math.abs(send.memory().address() - receive.memory().address());
        return distance > 0 && distance < send.memory().byteSize();
    }
}
