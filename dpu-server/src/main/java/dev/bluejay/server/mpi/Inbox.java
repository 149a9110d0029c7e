package dev.bluejay.server.mpi;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Takes what all servers' {@link Outbox}es of one tag send here. */
final class Inbox {
    private final Mpi mpi;
    private final int tag;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(Outbox.BUFFER_BYTES);
    private Mpi.Request receive;

    Inbox(Mpi mpi, int tag) {
        this.mpi = mpi;
        this.tag = tag;
        receive = postReceive();
    }

    /** Hands over one message, if one has come. */
    boolean tryDeliver(Consumer<byte[]> receiver) {
        if (!receive.test()) {
            return false;
        }
        byte[] message = new byte[buffer.getInt(0)];
        buffer.get(Integer.BYTES, message);
        receive = postReceive();
        receiver.accept(message);
        return true;
    }

    /** Returns the receive, which has yet to end. */
    Mpi.Request cancel() {
        receive.cancel();
        return receive;
    }

    private Mpi.Request postReceive() {
        return mpi.postReceive(buffer, 0, Outbox.BUFFER_BYTES, Mpi.ANY_SOURCE, tag);
    }
}
