package dev.bluejay.server.cluster;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.HostMessage.Vote;
import dev.bluejay.protocol.RouteChoice;
import dev.bluejay.protocol.ServerMessage.BallotResult;
import dev.bluejay.server.collective.Audit;
import dev.bluejay.server.collective.Intent;
import dev.bluejay.server.collective.Sizes;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What servers and their coordinator say to each other. Messages between two servers arrive in order. */
public sealed interface ControlMessage {
    sealed interface ToCoordinator extends ControlMessage {}

    /** What one server's route says to another's. */
    sealed interface ToRoute extends ControlMessage {
        JobId job();
    }

    /** What the direct route says. */
    sealed interface ToDirectRoute extends ToRoute {}

    /** What the staged route of one size class says. */
    sealed interface ToStagedRoute extends ToRoute {
        SizeClass sizeClass();
    }

    /** What a voter's server and a ballot's counter say to each other. */
    sealed interface ToBallots extends ControlMessage {}

    /** Names the same call on every server: the group's {@code sequence}-th. */
    record JobId(long group, long sequence) {}

    /**
     * All of a server's members of the group have posted.
     *
     * @param servers how many servers the group has
     * @param membersDigest the same on every server, if all were told of the same members
     * @param areaBytes how much the server can send, and receive, in one chunk
     * @param recoverable whether any member's request is
     * @param fault what is wrong with a member's request
     */
    record Report(
            JobId job,
            int server,
            int servers,
            long membersDigest,
            int localMembers,
            int areaBytes,
            Intent intent,
            Sizes sizes,
            RouteChoice route,
            boolean recoverable,
            @Nullable Fault fault)
            implements ToCoordinator {}

    /** A reported job has failed through a {@link Departure}, so the coordinator can forget it. */
    record Withdrawal(JobId job) implements ToCoordinator {}

    /** A session claims one of the run's {@code ranks}. Only the coordinator knows if another server has it already. */
    record Arrival(int server, int rank, int ranks) implements ToCoordinator {}

    /** Answers an {@link Arrival}. */
    record Admission(int rank, @Nullable String refusal) implements ControlMessage {
        public Admission {
            refusal = refusal == null ? null : Fault.oneLine(refusal);
        }
    }

    /** A session has ended. It takes effect when the coordinator repeats it to all as a {@link Departure}. */
    record SessionEnded(int server, Departure departure) implements ToCoordinator {}

    /**
     * All members have posted and agree, and every server of the job will take part. Their reports are summed up here,
     * so that all come to the same route and plan.
     *
     * @param recoverable whether no member may succeed until all have their data
     * @param even whether all blocks of the job have one size
     * @param mostBytes the most that any one server's members send, or receive
     * @param mostLocals the most members that any one server holds
     * @param areaBytes the least that any server can send in one chunk
     */
    record Ticket(
            JobId job,
            long number,
            RouteChoice route,
            boolean recoverable,
            boolean even,
            long largestBytes,
            long mostBytes,
            int mostLocals,
            int areaBytes)
            implements ControlMessage {}

    record Rejection(JobId job, Fault fault) implements ControlMessage {}

    /** From the coordinator, in place of a verdict: asks for an {@link Audit} of this range of the job's blocks. */
    record Question(JobId job, long first, long end) implements ControlMessage {}

    record Answer(JobId job, Audit audit) implements ToCoordinator {}

    /** A rank has gone. Its groups' jobs fail, except those whose tickets came before and that it has left whole. */
    record Departure(int rank, Manner manner, String cause) implements ControlMessage {
        public enum Manner {
            /** It said goodbye, with no request open. */
            FINISHED,
            /** It was lost or refused, with no request open. */
            IDLE,
            /** It left requests open. */
            BUSY
        }

        public Departure {
            cause = Fault.oneLine(cause);
        }

        public Fault fault() {
            return new Fault(Fault.Kind.PEER_LOST, "rank " + rank + " " + cause);
        }
    }

    /**
     * Where some of a member's blocks for the receiver's members lie. Empty blocks are left out.
     *
     * @param digest of the job's members and operation, as the sender knows them
     * @param keys those of all the extents, by the host's rail; they allow only reading
     */
    record Offer(JobId job, long digest, int member, List<Long> keys, List<Extent> extents) implements ToDirectRoute {
        /** So many fit a message. */
        public static final int MOST_EXTENTS = 100;

        public Offer forJob(JobId other) {
            return new Offer(other, digest, member, keys, extents);
        }
    }

    /** So many bytes at an address, which lie at an offset in the block for one of the receiver's local members. */
    record Extent(int local, long blockBytes, long offset, long address, long bytes) {
        /** In place of a local member: all of them, but for the one that makes the offer. */
        public static final int ALL = -1;
    }

    /** The sender takes back its offers, and will make no more. */
    record Recall(JobId job, int server) implements ToDirectRoute {}

    /** Answers a {@link Recall}: no read for the job is open here, and none will be. */
    record Release(JobId job) implements ToDirectRoute {}

    /** To the group's first server: the sender has the ticket, and all its members have their blocks. */
    record Written(JobId job) implements ToDirectRoute {}

    /** From the group's first server: all have said {@link Written}, so the job has succeeded. */
    record Done(JobId job) implements ToDirectRoute {}

    /**
     * To the group's first server: the sender, one of so many, has taken all its turns in a recoverable job.
     *
     * @param whole whether all its members have their blocks
     */
    record Delivered(JobId job, SizeClass sizeClass, long ticket, int server, int servers, boolean whole)
            implements ToStagedRoute {}

    /** From the group's first server: all have {@link Delivered} whole, so the job has succeeded. */
    record Confirmed(JobId job, SizeClass sizeClass, long ticket) implements ToStagedRoute {}

    /** To a ballot's counter: a rank of the sender has voted. */
    record Cast(int server, int rank, Vote vote) implements ToBallots {}

    /** To a ballot's counter: a voter cannot wait, or has gone. */
    record Closure(long ballot) implements ToBallots {}

    /** From a ballot's counter: the result, for these ranks of the receiver. */
    record Tally(List<Integer> ranks, BallotResult result) implements ToBallots {}

    /** To a rank's own server: a job needs the rank's data lane to the sender, which has failed. */
    record Unreadable(int rank, String cause) implements ControlMessage {
        public Unreadable {
            cause = Fault.oneLine(cause);
        }
    }

    /** A part of what one server's telemetry says to another's. */
    record TelemetryPart(int server, boolean last, ByteBuffer bytes) implements ControlMessage {}

    /** A {@code Ping} asks for a {@code Pong}. */
    sealed interface Heartbeat extends ControlMessage {}

    record Ping(int server) implements Heartbeat {}

    record Pong(int server) implements Heartbeat {}

    /** A server is lost, so no collective can be counted on: fail every request, and exit. */
    record Abort(int lostServer, String cause) implements ControlMessage {
        public String describe() {
            return "server " + lostServer + " was lost: " + cause;
        }
    }

    /** No more tickets will come: end the sessions, and take the turns that other servers count on. */
    record Stop() implements ControlMessage {}

    /** The sender has done all that {@link Stop} asks. */
    record Stopped() implements ToCoordinator {}

    /** Every server has stopped, so none pings another any more. */
    record Exit() implements ControlMessage {}
}
