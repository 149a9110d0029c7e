package dev.bluejay.server.mpi;

import dev.bluejay.protocol.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;

/**
 * Control messages on their way out. Only a few for each server are with MPI at a time, since Open MPI walks all its open
 * sends in every test. A server that takes none holds up no other's.
 */
final class Outbox {
    /** A message begins with its length, which spares a status object for every test. */
    static final int BUFFER_BYTES = Integer.BYTES + Limits.MESSAGE_BYTES;

    private static final int OPEN_SENDS = 64;

    private record Send(ByteBuffer buffer, Mpi.Request request) {}

    private record Destination(int server, ArrayDeque<Send> open, ArrayDeque<byte[]> waiting) {}

    private final Mpi mpi;
    private final int tag;
    private final Map<Integer, Destination> destinations = new HashMap<>();

    /** Those with a send open. */
    private final ArrayDeque<Destination> busy = new ArrayDeque<>();

    private final ArrayDeque<ByteBuffer> spareBuffers = new ArrayDeque<>();

    Outbox(Mpi mpi, int tag) {
        this.mpi = mpi;
        this.tag = tag;
    }

    void send(int to, byte[] message) {
        Destination destination = destinations.computeIfAbsent(
                to, server -> new Destination(server, new ArrayDeque<>(), new ArrayDeque<>()));
        if (destination.open.size() == OPEN_SENDS) {
            destination.waiting.add(message);
            return;
        }
        post(destination, message);
        if (destination.open.size() == 1) {
            busy.add(destination);
        }
    }

    /** Returns whether all messages have gone. */
    boolean flush() {
        for (int left = busy.size(); left > 0; left--) {
            Destination destination = busy.remove();
            while (!destination.open.isEmpty()
                    && destination.open.element().request.test()) {
                spareBuffers.push(destination.open.remove().buffer);
                if (!destination.waiting.isEmpty()) {
                    post(destination, destination.waiting.remove());
                }
            }
            if (!destination.open.isEmpty()) {
                busy.add(destination);
            }
        }
        return busy.isEmpty();
    }

    private void post(Destination destination, byte[] message) {
        ByteBuffer buffer = spareBuffers.isEmpty() ? ByteBuffer.allocateDirect(BUFFER_BYTES) : spareBuffers.pop();
        buffer.putInt(0, message.length).put(Integer.BYTES, message);
        int bytes = Integer.BYTES + message.length;
        destination.open.add(new Send(buffer, mpi.postSend(buffer, 0, bytes, destination.server, tag)));
    }
}
