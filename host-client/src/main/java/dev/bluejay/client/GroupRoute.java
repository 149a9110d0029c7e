package dev.bluejay.client;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.Operation;
import dev.bluejay.protocol.RouteChoice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which route a group's requests ask for. route.c has the same rules. */
final class GroupRoute {
    /** Up to this size the staged route wins, as it sends one message for each pair of nodes. */
    private static final int SMALL_BLOCK_BYTES = 8 << 10;

    private final Session session;
    private final Settings.Route wanted;
    private final List<Member> members;

    /** Null until data lanes have been tried. */
    private @Nullable RouteChoice directOrObstacle;

    GroupRoute(Session session, Settings.Route wanted, List<Member> members) {
        this.session = session;
        this.wanted = wanted;
        this.members = members;
    }

    /** For a call with no reason to stage. The first time, this opens data lanes. */
    RouteChoice tryDirect() {
        if (directOrObstacle == null) {
            String obstacle = session.openDataLanes(
                    members.stream().map(Member::server).distinct().sorted().toList());
            directOrObstacle = obstacle == null ? RouteChoice.DIRECT : RouteChoice.stagedFor(obstacle);
        }
        return directOrObstacle;
    }

    /** The reason is in words that follow a number of calls. */
    @Nullable
    String findReasonToStage(Call call, HostBuffer send, HostBuffer receive) {
        if (wanted == Settings.Route.STAGED) {
            return "as asked";
        }
        if (!session.hasDirectRoute()) {
            return "with older servers";
        }
        if (wanted == Settings.Route.AUTO && !session.crossesNetwork()) {
            return "with each server on its host's machine";
        }
        if (wanted == Settings.Route.AUTO
                && send.isEven()
                && receive.isEven()
                && send.blockBytes(0) <= SMALL_BLOCK_BYTES) {
            return "with small blocks";
        }
        if (!call.operation().equals(Operation.ALLTOALL)) {
            // A member's own block is never written, so it may be read at any time.
            return null;
        }
        boolean inPlace = call.isInPlace();
        for (int member = 0; !inPlace && member < (send.isEven() ? 1 : members.size()); member++) {
            inPlace = Call.blocksOverlap(send, receive, member);
        }
        return inPlace ? "in place" : null;
    }
}
