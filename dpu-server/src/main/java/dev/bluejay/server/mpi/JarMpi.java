package dev.bluejay.server.mpi;

import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.server.cluster.ExchangeException;
import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.Team;
import java.nio.ByteBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** MPI through Open MPI's Java bindings. No other class of the server needs mpi.jar. */
final class JarMpi implements Mpi {
    private final int rank = MPI.COMM_WORLD.getRank();
    private final int size = MPI.COMM_WORLD.getSize();

    private JarMpi() throws MPIException {}

    static Mpi start() {
        try {
            MPI.InitThread(new String[0], MPI.THREAD_FUNNELED);
            MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
            return new JarMpi();
        } catch (MPIException e) {
            throw new ExchangeException("start MPI", e);
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Team duplicateWorld() {
        try {
            return new JarTeam(MPI.COMM_WORLD.dup());
        } catch (MPIException e) {
            throw new ExchangeException("create a communicator of servers", e);
        }
    }

    @Override
    public Request postSend(ByteBuffer buffer, int offset, int bytes, int to, int tag) {
        try {
            return new JarRequest(MPI.COMM_WORLD.iSend(from(buffer, offset), bytes, MPI.BYTE, to, tag));
        } catch (MPIException e) {
            throw new ExchangeException("send to another server", e);
        }
    }

    @Override
    public Request postReceive(ByteBuffer buffer, int offset, int bytes, int from, int tag) {
        try {
            int source = from == ANY_SOURCE ? MPI.ANY_SOURCE : from;
            return new JarRequest(MPI.COMM_WORLD.iRecv(from(buffer, offset), bytes, MPI.BYTE, source, tag));
        } catch (MPIException e) {
            throw new ExchangeException("receive from the other servers", e);
        }
    }

    @Override
    public void finish() {
        try {
            MPI.Finalize();
        } catch (MPIException e) {
            throw new ExchangeException("end MPI", e);
        }
    }

    private static ByteBuffer from(ByteBuffer buffer, int offset) {
        return offset == 0 ? buffer : buffer.slice(offset, buffer.capacity() - offset);
    }

    private record JarTeam(Intracomm comm) implements Team {
        @Override
        public Collective postEqual(ByteBuffer send, ByteBuffer receive, int shareBytes) {
            try {
                return new JarRequest(comm.iAllToAll(send, shareBytes, MPI.BYTE, receive, shareBytes, MPI.BYTE));
            } catch (MPIException e) {
                throw new ExchangeException("start MPI_Ialltoall", e);
            }
        }

        /**
         * mpi.jar frees its copies of the count arrays when this returns, so the collective component must have read
         * them by then. libnbc has, and etc/server-mca-params.conf pins it.
         */
        @Override
        public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
            try {
                return new JarRequest(comm.iAllToAllv(
                        send,
                        sent.bytes(),
                        sent.offsets(),
                        MPI.BYTE,
                        receive,
                        received.bytes(),
                        received.offsets(),
                        MPI.BYTE));
            } catch (MPIException e) {
                throw new ExchangeException("start MPI_Ialltoallv", e);
            }
        }
    }

    private record JarRequest(mpi.Request request) implements Request {
        @Override
        public boolean test() {
            try {
                return request.test();
            } catch (MPIException e) {
                throw new ExchangeException("exchange with the other servers", e);
            }
        }

        @Override
        public void cancel() {
            try {
                request.cancel();
            } catch (MPIException e) {
                throw new ExchangeException("cancel a receive", e);
            }
        }
    }
}
