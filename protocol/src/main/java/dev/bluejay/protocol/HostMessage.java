package dev.bluejay.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a host rank says to its server. Ranks are those of {@code MPI_COMM_WORLD}. */
public sealed interface HostMessage {
    record Hello(int version, String secret, int rank, int ranks) implements HostMessage {
        /** Leaves out the secret, so that no log can show it. */
        @Override
        public String toString() {
            return "Hello[version=" + version + ", rank=" + rank + ", ranks=" + ranks + "]";
        }
    }

    /** Adds the lane that it comes on to the session of a rank. */
    record Join(String secret, int rank, int rail) implements HostMessage {
        /** Leaves out the secret, so that no log can show it. */
        @Override
        public String toString() {
            return "Join[rank=" + rank + ", rail=" + rail + "]";
        }
    }

    record FindServer(int server) implements HostMessage {}

    /** Lets a server other than the rank's own read from it, on the lane that this comes on. */
    record OpenDataLane(String secret, int rank, int rail, int server) implements HostMessage {
        /** Leaves out the secret, so that no log can show it. */
        @Override
        public String toString() {
            return "OpenDataLane[rank=" + rank + ", rail=" + rail + ", server=" + server + "]";
        }
    }

    record OpenGroup(long group, List<Member> members) implements HostMessage {}

    record Member(int rank, int server) {}

    /**
     * One member's part of its group's next call.
     *
     * @param recoverable whether the host redoes a call that fails, so that none may succeed until all have their data
     * @param keep whether a {@link Repeat} may post it again
     */
    record Request(
            int cookie,
            long group,
            HostBuffer send,
            HostBuffer receive,
            RouteChoice route,
            boolean recoverable,
            Operation operation,
            boolean keep)
            implements HostMessage {
        /** One alltoall. */
        public Request(
                int cookie, long group, HostBuffer send, HostBuffer receive, RouteChoice route, boolean recoverable) {
            this(cookie, group, send, receive, route, recoverable, Operation.ALLTOALL, false);
        }

        /** One that the host will not redo. */
        public Request(int cookie, long group, HostBuffer send, HostBuffer receive, RouteChoice route) {
            this(cookie, group, send, receive, route, false);
        }

        /** One for the staged route. */
        public Request(int cookie, long group, HostBuffer send, HostBuffer receive) {
            this(cookie, group, send, receive, RouteChoice.STAGED);
        }

        /** Says why this request cannot run on a group with so many members. */
        public @Nullable Fault findFault(int members) {
            if (operation.root() < 0 || operation.root() >= members) {
                return Fault.badRequest("the root " + operation.root() + " is not one of " + members + " ranks");
            }
            String flaw = send.findFlaw(members);
            if (flaw != null) {
                return Fault.badRequest("the send buffer " + flaw);
            }
            flaw = receive.findFlaw(members);
            if (flaw != null) {
                return Fault.badRequest("the receive buffer " + flaw);
            }
            if (isEven() && send.blockBytes(0) != receive.blockBytes(0)) {
                return new Fault(
                        Fault.Kind.SIZES_DISAGREE,
                        "sizes disagree: blocks are sent as " + send.blockBytes(0) + " bytes but received as "
                                + receive.blockBytes(0));
            }
            if (operation.receivesOneBlock() && send.blockBytes(0) > 0 && send.address() != receive.address()) {
                // A member passes on from its send buffer what was written to its receive buffer.
                return Fault.badRequest("the send buffer of a broadcast is not its receive buffer");
            }
            return null;
        }

        /** Says why a request with no other fault cannot come from a host with so many rails. */
        public @Nullable Fault findKeyFault(int rails) {
            String flaw = send.findKeyFlaw(rails);
            if (flaw != null) {
                return Fault.badRequest("the send buffer " + flaw);
            }
            flaw = receive.findKeyFlaw(rails);
            return flaw == null ? null : Fault.badRequest("the receive buffer " + flaw);
        }

        public boolean isEven() {
            return send.isEven() && receive.isEven();
        }
    }

    /** Posts once more the request that the sender has had kept on the group. */
    record Repeat(int cookie, long group) implements HostMessage {}

    /**
     * A request that cannot run. It keeps its place in the group's order, and fails that call for every member.
     *
     * @param keep whether each {@link Repeat} then fails alike
     */
    record BadRequest(int cookie, long group, Fault fault, boolean keep) implements HostMessage {
        public BadRequest(int cookie, long group, Fault fault) {
            this(cookie, group, fault, false);
        }
    }

    record CloseGroup(long group) implements HostMessage {}

    /** One rank's part in a ballot, which so many votes complete. */
    record Vote(long ballot, int voters, List<Long> numbers) implements HostMessage {}

    /** Unless the ballot is complete, it never will be. */
    record CloseBallot(long ballot) implements HostMessage {}

    record Goodbye() implements HostMessage {}
}
