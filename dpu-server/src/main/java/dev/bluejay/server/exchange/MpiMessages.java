package dev.bluejay.server.exchange;

import dev.bluejay.protocol.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;

/** Short messages between servers. Each begins with its length, which spares a status object for every test. */
final class MpiMessages {
    private static final int TAG = 0;
    private static final int BUFFER_BYTES = Integer.BYTES + Limits.MESSAGE_BYTES;

    private record Send(ByteBuffer buffer, Request request) {}

    private final Intracomm comm;
    private final ByteBuffer inbox = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final Prequest receive;
    private final ArrayDeque<Send> sends = new ArrayDeque<>();
    private final ArrayDeque<ByteBuffer> spareBuffers = new ArrayDeque<>();

    MpiMessages(Intracomm comm) throws MPIException {
        this.comm = comm;
        receive = comm.recvInit(inbox, BUFFER_BYTES, MPI.BYTE, MPI.ANY_SOURCE, TAG);
        receive.start();
    }

    void send(int server, byte[] message) throws MPIException {
        ByteBuffer buffer = spareBuffers.isEmpty() ? ByteBuffer.allocateDirect(BUFFER_BYTES) : spareBuffers.pop();
        buffer.putInt(0, message.length).put(Integer.BYTES, message);
        sends.add(new Send(buffer, comm.iSend(buffer, Integer.BYTES + message.length, MPI.BYTE, server, TAG)));
    }

    int poll(Consumer<byte[]> receiver) throws MPIException {
        while (!sends.isEmpty() && sends.element().request().test()) {
            spareBuffers.push(sends.remove().buffer());
        }
        if (!receive.test()) {
            return 0;
        }
        byte[] message = new byte[inbox.getInt(0)];
        inbox.get(Integer.BYTES, message);
        receive.start();
        receiver.accept(message);
        return 1;
    }

    void finish() throws MPIException {
        for (Send send : sends) {
            send.request().waitFor();
        }
        receive.cancel();
        receive.waitFor();
        receive.free();
    }
}
