package dev.bluejay.server.session;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostDecoder;
import dev.bluejay.protocol.HostMessage;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.CloseGroup;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Hello;
import dev.bluejay.protocol.HostMessage.Join;
import dev.bluejay.protocol.HostMessage.OpenGroup;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.transport.Lane;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session that speaks Bluejay's own protocol. */
final class BluejaySession extends Session {
    private final HostDecoder decoder = new HostDecoder();
    private final BluejayWire run;

    BluejaySession(Lane lane, SessionHandler handler, BluejayWire run) {
        super(lane, handler);
        this.run = run;
    }

    @Override
    void receive(byte[] bytes) throws ProtocolException {
        HostMessage message = decoder.decode(bytes);
        if (!isOpen()) {
            greet(message);
        } else if (message != null) {
            dispatch(message);
        }
    }

    /** The coordinator has granted the rank. */
    void onAdmitted() {
        admit(1 + run.furtherLanes().size());
        welcome(lanes.first(), run.furtherLanes());
    }

    @Override
    void sendFailure(int cookie, Fault fault) {
        lanes.postMessage(new ServerMessage.Failure(cookie, fault).encode());
    }

    @Override
    void sendRefusal(String cause) {
        lanes.postMessage(new ServerMessage.Refusal(cause).encode());
    }

    private void greet(@Nullable HostMessage message) throws ProtocolException {
        switch (message) {
            case Hello hello -> {
                run.claim(hello, this);
                claim(hello.rank(), hello.ranks());
            }
            case Join join -> welcome(run.sessionFor(join).absorb(this, join.rail()), List.of());
            case null, default -> throw new ProtocolException("a session must begin with a greeting");
        }
    }

    private void welcome(SessionLane lane, List<String> furtherLanes) {
        lane.postMessage(new ServerMessage.Welcome(Limits.VERSION, run.server(), furtherLanes).encode());
    }

    private void dispatch(HostMessage message) throws ProtocolException {
        switch (message) {
            case Request request -> handler.onRequest(this, request);
            case BadRequest request -> handler.onBadRequest(this, request);
            case OpenGroup open -> handler.onOpenGroup(this, open);
            case CloseGroup close -> handler.onCloseGroup(this, close.group());
            case Goodbye _ -> finishAndClose();
            case Hello _, Join _ -> throw new ProtocolException("a session may greet only once");
        }
    }
}
