package dev.bluejay.server.route;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.Limits;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.server.cluster.ControlMessage.Offer;
import dev.bluejay.server.collective.Intent;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.collective.Sizes;
import dev.bluejay.server.session.Session;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A member's request, and all that follows from it alone. For one that is repeated, this is worked out once. */
public final class Description {
    final Session session;
    final Request request;
    final Intent intent;
    final @Nullable Fault fault;
    final Sizes sizes;
    final RouteChoice route;

    private @Nullable List<List<Offer>> offers;

    public Description(Placement placement, int local, Session session, Request request) {
        this.session = session;
        this.request = request;
        intent = new Intent(request.operation(), session.rank());
        Fault found = request.findFault(placement.members().size());
        fault = found == null ? request.findKeyFault(session.hostRails()) : found;
        sizes = fault == null ? placement.sizesOf(local, request) : Sizes.NONE;
        long pieceBytes = request.send().keys().pieceBytes();
        boolean splintered =
                request.route().direct() && pieceBytes > 0 && sizes.sentBytes() / pieceBytes > Limits.DIRECT_PIECES;
        route = splintered
                ? RouteChoice.stagedFor("rank " + session.rank() + " sends from more than " + Limits.DIRECT_PIECES
                        + " pieces of memory")
                : request.route();
    }

    /** The offers of its blocks, by peer. They name the first job that needed them. */
    public List<List<Offer>> offers(Supplier<List<List<Offer>>> maker) {
        List<List<Offer>> known = offers == null ? maker.get() : offers;
        offers = request.keep() ? known : null;
        return known;
    }

    /** Counts it against its session for as long as it is kept. */
    public void onKept() {
        session.quota().chargeEntries(tableEntries());
    }

    public void onDropped() {
        session.quota().refundEntries(tableEntries());
    }

    int tableEntries() {
        return request.send().tableEntries() + request.receive().tableEntries();
    }
}
