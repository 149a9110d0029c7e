package dev.bluejay.client;

import dev.bluejay.protocol.HostBuffer;
import dev.bluejay.protocol.HostMessage.Member;
import dev.bluejay.protocol.RouteChoice;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which route a group's requests ask for, and the host's own part in the direct one. route.c has the same rules. */
final class GroupRoute {
    /** Up to this size the staged route wins, as it sends one message for each pair of nodes. */
    private static final int SMALL_BLOCK_BYTES = 8 << 10;

    private final Session session;
    private final Settings.Route wanted;
    private final List<Member> members;
    private final int self;

    /** Null until data lanes have been tried. */
    private @Nullable RouteChoice directOrObstacle;

    GroupRoute(Session session, Settings.Route wanted, List<Member> members, int self) {
        this.session = session;
        this.wanted = wanted;
        this.members = members;
        this.self = self;
    }

    /** The first time that a call suits the direct route, this opens data lanes. */
    RouteChoice choose(Call call, HostBuffer send, HostBuffer receive, PendingCall pending) {
        String reason = findReasonToStage(call, send, receive);
        if (reason != null) {
            pending.stage(reason);
            return RouteChoice.STAGED;
        }
        if (directOrObstacle == null) {
            String obstacle = session.openDataLanes(
                    members.stream().map(Member::server).distinct().sorted().toList());
            directOrObstacle = obstacle == null ? RouteChoice.DIRECT : RouteChoice.stagedFor(obstacle);
        }
        return directOrObstacle;
    }

    /** It goes by address, as the servers do: the memory may be confined to another thread. */
    void copyOwnBlock(HostBuffer send, HostBuffer receive) {
        // If the sizes differ, the servers fail the call.
        long bytes = send.blockBytes(self);
        if (bytes > 0 && bytes == receive.blockBytes(self)) {
            MemorySegment.ofAddress(receive.blockAddress(self))
                    .reinterpret(bytes)
                    .copyFrom(MemorySegment.ofAddress(send.blockAddress(self)).reinterpret(bytes));
        }
    }

    private @Nullable String findReasonToStage(Call call, HostBuffer send, HostBuffer receive) {
        if (wanted == Settings.Route.STAGED) {
            return "as asked";
        }
        if (!session.hasDirectRoute()) {
            return "with older servers";
        }
        if (wanted == Settings.Route.AUTO && !session.crossesNetwork()) {
            return "with each server on its host's machine";
        }
        if (wanted == Settings.Route.AUTO && send.isEven() && send.blockBytes(0) <= SMALL_BLOCK_BYTES) {
            return "with small blocks";
        }
        boolean inPlace = call.isInPlace();
        for (int member = 0; !inPlace && member < (send.isEven() ? 1 : members.size()); member++) {
            inPlace = blocksOverlap(send, receive, member);
        }
        return inPlace ? "in place" : null;
    }

    private static boolean blocksOverlap(HostBuffer send, HostBuffer receive, int member) {
        long start = Math.max(send.blockAddress(member), receive.blockAddress(member));
        return start < send.blockAddress(member) + send.blockBytes(member)
                && start < receive.blockAddress(member) + receive.blockBytes(member);
    }
}
