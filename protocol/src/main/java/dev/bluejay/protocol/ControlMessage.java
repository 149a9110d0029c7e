package dev.bluejay.protocol;

import org.jspecify.annotations.Nullable;

/** What servers and their coordinator say to each other. Messages between two servers arrive in order. */
public sealed interface ControlMessage {
    sealed interface ToCoordinator extends ControlMessage {}

    /** Names the same alltoall on every server: the group's {@code sequence}-th. */
    record JobId(long group, long sequence) {}

    /**
     * All of a server's members of the group have posted.
     *
     * @param servers how many servers the group has
     * @param membersDigest the same on every server, if all were told of the same members
     * @param areaBytes how much the server can send, and receive, in one chunk
     * @param fault what is wrong with a member's request
     */
    record Report(
            JobId job,
            int server,
            int servers,
            long membersDigest,
            int localMembers,
            int areaBytes,
            Sizes sizes,
            @Nullable Fault fault)
            implements ToCoordinator {}

    /** A reported job has failed through a {@link Departure}, so the coordinator can forget it. */
    record Withdrawal(JobId job) implements ToCoordinator {}

    /** A session has ended. It takes effect when the coordinator repeats it to all as a {@link Departure}. */
    record Loss(Departure departure) implements ToCoordinator {}

    /** The job is sure to finish: run it after those with lower numbers, by the plan with these parameters. */
    record Ticket(JobId job, long number, boolean even, long largestBytes, int sliceBytes, int windowPeers)
            implements ControlMessage {}

    record Rejection(JobId job, Fault fault) implements ControlMessage {}

    /** One of the run's {@code ranks} has gone. Its groups' jobs fail, except those whose tickets came before. */
    record Departure(int rank, int ranks, String cause) implements ControlMessage {
        public Departure {
            cause = Fault.oneLine(cause);
        }

        public Fault fault() {
            return new Fault(Fault.Kind.PEER_LOST, "rank " + rank + " " + cause);
        }
    }

    /** No more tickets will come: end the sessions, take the turns that other servers count on, and exit. */
    record Stop() implements ControlMessage {}
}
