package dev.bluejay.server.mpi;

import dev.bluejay.server.cluster.ExchangeException;
import dev.bluejay.server.cluster.Team;
import java.nio.ByteBuffer;

/**
 * What a server asks of MPI, whichever way it is called. Every failure is an {@link ExchangeException}.
 *
 * <p>Buffers are direct, and are used from their start. They are few, and last as long as the server.
 */
interface Mpi {
    int MESSAGE_TAG = 0;
    int TEAM_TAG = 1;

    int rank();

    int size();

    Team world();

    Team self();

    /** Blocks until all of these ranks have made the same call. */
    Team createTeam(int[] ranks);

    Request postSend(ByteBuffer buffer, int bytes, int rank);

    /** Receives one message, from any rank. */
    Request postReceive(ByteBuffer buffer);

    void barrier();

    void finish();

    /** Any operation under way. */
    interface Request extends Team.Collective {
        /** Only for a receive, which must still be tested until it has ended. */
        void cancel();
    }
}
