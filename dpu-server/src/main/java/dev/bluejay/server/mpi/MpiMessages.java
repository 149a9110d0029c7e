package dev.bluejay.server.mpi;

import dev.bluejay.protocol.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** Short messages between servers. Each begins with its length, which spares a status object for every test. */
final class MpiMessages {
    private static final int BUFFER_BYTES = Integer.BYTES + Limits.MESSAGE_BYTES;

    private record Send(ByteBuffer buffer, Mpi.Request request) {}

    private final Mpi mpi;
    private final ByteBuffer inbox = ByteBuffer.allocateDirect(BUFFER_BYTES);
    private final ArrayDeque<Send> sends = new ArrayDeque<>();
    private final ArrayDeque<ByteBuffer> spareBuffers = new ArrayDeque<>();
    private Mpi.Request receive;

    MpiMessages(Mpi mpi) {
        this.mpi = mpi;
        receive = mpi.postReceive(inbox);
    }

    void send(int server, byte[] message) {
        ByteBuffer buffer = spareBuffers.isEmpty() ? ByteBuffer.allocateDirect(BUFFER_BYTES) : spareBuffers.pop();
        buffer.putInt(0, message.length).put(Integer.BYTES, message);
        sends.add(new Send(buffer, mpi.postSend(buffer, Integer.BYTES + message.length, server)));
    }

    int poll(Consumer<byte[]> receiver) {
        while (!sends.isEmpty() && sends.element().request().test()) {
            spareBuffers.push(sends.remove().buffer());
        }
        if (!receive.test()) {
            return 0;
        }
        byte[] message = new byte[inbox.getInt(0)];
        inbox.get(Integer.BYTES, message);
        receive = mpi.postReceive(inbox);
        receiver.accept(message);
        return 1;
    }

    void finish() {
        sends.forEach(send -> await(send.request()));
        receive.cancel();
        await(receive);
    }

    private static void await(Mpi.Request request) {
        while (!request.test()) {
            Thread.yield();
        }
    }
}
