package dev.bluejay.server.mpi;

import dev.bluejay.server.cluster.ExchangeException;
import dev.bluejay.server.cluster.Team;
import java.nio.ByteBuffer;

/**
 * What a server asks of MPI, whichever way it is called. Every failure is an {@link ExchangeException}.
 *
 * <p>Buffers are direct, and their positions are ignored. They are few, and last as long as the server.
 */
interface Mpi {
    /** As in Open MPI's mpi.h. */
    int ANY_SOURCE = -1;

    int rank();

    int size();

    /** All ranks, with a communicator of their own. Blocks until they have all made this call. */
    Team duplicateWorld();

    Request postSend(ByteBuffer buffer, int offset, int bytes, int rank, int tag);

    Request postReceive(ByteBuffer buffer, int offset, int bytes, int rank, int tag);

    void finish();

    /** Any operation under way. */
    interface Request extends Team.Collective {
        /** Only for a receive, which must still be tested until it has ended. */
        void cancel();
    }
}
