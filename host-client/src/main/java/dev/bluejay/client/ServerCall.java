package dev.bluejay.client;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Repeat;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Operation;
import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;

/** A call as the server is told of it: in full the first time, and then by name. The host's own part goes with it. */
final class ServerCall {
    private final Session session;
    private final int self;
    private final IntFunction<Request> requestWithCookie;

    /** For all but its cookie. */
    private final Request request;

    private boolean isDescribed;

    ServerCall(Session session, int self, IntFunction<Request> requestWithCookie) {
        this.session = session;
        this.self = self;
        this.requestWithCookie = requestWithCookie;
        request = requestWithCookie.apply(0);
    }

    void post(Session.Listener listener) {
        session.post(
                request.group(),
                listener,
                cookie -> isDescribed ? new Repeat(cookie, request.group()) : requestWithCookie.apply(cookie));
        isDescribed = true;
        // The servers are at work meanwhile, and the program has yet to get its buffers back.
        if (request.route().direct() || !request.operation().equals(Operation.ALLTOALL)) {
            copyOwnBlock(request.send(), request.receive());
        }
    }

    /** It goes by address, as the servers do: the memory may be confined to another thread. */
    private void copyOwnBlock(HostBuffer send, HostBuffer receive) {
        // If the sizes differ, the servers fail the call.
        long bytes = send.blockBytes(self);
        if (bytes > 0 && bytes == receive.blockBytes(self) && send.blockAddress(self) != receive.blockAddress(self)) {
            MemorySegment.ofAddress(receive.blockAddress(self))
                    .reinterpret(bytes)
                    .copyFrom(MemorySegment.ofAddress(send.blockAddress(self)).reinterpret(bytes));
        }
    }
}
