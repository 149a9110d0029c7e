package dev.bluejay.client;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.transport.Access;
import dev.bluejay.transport.TransportException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Offloads a group's calls. */
final class ServerBackend implements Backend {
    private final Session session;
    private final long group;
    private final List<Member> members;
    private final int self;
    private final GroupRoute route;
    private final AtomicLong children = new AtomicLong();

    ServerBackend(Session session, Settings.Route wanted, long group, List<Member> members, int self) {
        this.session = session;
        this.group = group;
        this.members = members;
        this.self = self;
        route = new GroupRoute(session, wanted, members);
    }

    /** Tells the server of the group, which must precede any call. */
    void open() {
        session.send(new OpenGroup(group, members));
    }

    @Override
    public @Nullable Fault findLack(Operation operation, boolean persistent) {
        if (session.hasCollectives() || (operation.equals(Operation.ALLTOALL) && !persistent)) {
            return null;
        }
        return Fault.badRequest(
                "the servers are too old for " + (persistent ? "a persistent request" : operation.describe())
                        + ": use the same release of Bluejay on hosts and servers");
    }

    @Override
    public PreparedCall prepare(Call call, Registrations sent, Registrations received, boolean persistent) {
        HostBuffer send = pin("send", call.send(), sent, Access.REMOTE_READ);
        HostBuffer receive =
                call.isBroadcastFrom(self) ? send : pin("receive", call.receive(), received, Access.REMOTE_WRITE);
        String reasonToStage = route.findReasonToStage(call, send, receive);
        RouteChoice choice = reasonToStage == null ? route.tryDirect() : RouteChoice.STAGED;
        ServerCall described = new ServerCall(
                session,
                self,
                cookie -> new Request(cookie, group, send, receive, choice, false, call.operation(), persistent));
        return pending -> {
            pending.stage(reasonToStage);
            described.post(pending);
        };
    }

    @Override
    public void postFault(Fault fault, PendingCall pending) {
        session.post(group, pending, cookie -> new BadRequest(cookie, group, fault));
    }

    @Override
    public void poll() {
        session.poll();
    }

    @Override
    public void nap() {
        session.nap();
    }

    /** The child's name is a hash of its parent's and of its place among the children, so it takes no message. */
    @Override
    public Backend openChild(Client client) {
        long name = mix(mix(group) + children.incrementAndGet());
        ServerBackend child = new ServerBackend(session, client.route(), name, members, self);
        client.locked(child::open);
        return child;
    }

    @Override
    public void close() {
        session.send(new CloseGroup(group));
    }

    private static long mix(long bits) {
        return new SplittableRandom(bits).nextLong();
    }

    private HostBuffer pin(String name, Side side, Registrations registrations, Access access) {
        try {
            return side.describe(registrations.keysOf(side.memory(), session, access));
        } catch (TransportException e) {
            throw new BluejayException("the " + name + " buffer cannot be pinned: " + e.getMessage());
        }
    }
}
