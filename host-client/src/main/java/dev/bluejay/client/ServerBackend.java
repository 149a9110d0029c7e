package dev.bluejay.client;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.TransportException;

/** Offloads the calls of a group that the server has been told of. */
final class ServerBackend implements Backend {
    private final Session session;
    private final long group;
    private final GroupRoute route;

    ServerBackend(Session session, long group, GroupRoute route) {
        this.route = route;
        this.session = session;
        this.group = group;
    }

    @Override
    public void post(Call call, PendingCall pending) {
        Keys sendKeys = pin("send", call.send(), pending.send(), Access.REMOTE_READ);
        Keys receiveKeys = pin("receive", call.receive(), pending.receive(), Access.REMOTE_WRITE);
        HostBuffer send = call.send().describe(sendKeys);
        HostBuffer receive = call.receive().describe(receiveKeys);
        RouteChoice choice = route.choose(call, send, receive, pending);
        session.send(new Request(session.expect(pending), group, send, receive, choice));
        // The servers are at work meanwhile, and the program has yet to get its buffers back.
        if (choice.direct()) {
            route.copyOwnBlock(send, receive);
        }
    }

    @Override
    public void postFault(Fault fault, PendingCall pending) {
        session.send(new BadRequest(session.expect(pending), group, fault));
    }

    @Override
    public void poll() {
        session.poll();
    }

    @Override
    public void nap() {
        session.nap();
    }

    @Override
    public void close() {
        session.send(new CloseGroup(group));
    }

    private Keys pin(String name, Side side, Registrations registrations, Access access) {
        try {
            return registrations.keysOf(side.memory(), session, access);
        } catch (TransportException e) {
            throw new BluejayException("the " + name + " buffer cannot be pinned: " + e.getMessage());
        }
    }
}
