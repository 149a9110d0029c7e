package dev.bluejay.client;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Keys;
import dev.bluejay.transport.Access;

/** Offloads the calls of a group that the server has been told of. */
final class ServerRoute implements Route {
    private final Session session;
    private final long group;

    ServerRoute(Session session, long group) {
        this.session = session;
        this.group = group;
    }

    @Override
    public void post(Call call, PendingCall pending) {
        Keys sendKeys = pending.sendLease().keysOf(call.send().memory(), session, Access.REMOTE_READ);
        Keys receiveKeys = pending.receiveLease().keysOf(call.receive().memory(), session, Access.REMOTE_WRITE);
        session.send(new Request(
                session.expect(pending),
                group,
                call.send().describe(sendKeys),
                call.receive().describe(receiveKeys)));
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
}
