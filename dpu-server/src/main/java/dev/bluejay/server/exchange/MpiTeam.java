package dev.bluejay.server.exchange;

import java.nio.ByteBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

record MpiTeam(Intracomm comm) implements Team {
    @Override
    public Collective postEqual(ByteBuffer send, ByteBuffer receive, int shareBytes) {
        try {
            return new MpiCollective(comm.iAllToAll(send, shareBytes, MPI.BYTE, receive, shareBytes, MPI.BYTE));
        } catch (MPIException e) {
            throw new ExchangeException("start MPI_Ialltoall", e);
        }
    }

    /**
     * mpi.jar frees its copies of the count arrays when this returns, so the collective component must have read them
     * by then. Open MPI's default, libnbc, has.
     */
    @Override
    public Collective postUnequal(ByteBuffer send, Shares sent, ByteBuffer receive, Shares received) {
        try {
            return new MpiCollective(comm.iAllToAllv(
                    send, sent.bytes, sent.offsets, MPI.BYTE, receive, received.bytes, received.offsets, MPI.BYTE));
        } catch (MPIException e) {
            throw new ExchangeException("start MPI_Ialltoallv", e);
        }
    }

    private record MpiCollective(Request request) implements Collective {
        @Override
        public boolean test() {
            try {
                return request.test();
            } catch (MPIException e) {
                throw new ExchangeException("exchange a chunk", e);
            }
        }
    }
}
