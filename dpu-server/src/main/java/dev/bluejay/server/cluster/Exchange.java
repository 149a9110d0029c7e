package dev.bluejay.server.cluster;

import java.util.List;
import java.util.function.Consumer;

/** What connects a server to the others. A failure here is the loss of a server, which ends the service. */
public interface Exchange {
    /** This server's number. */
    int server();

    int servers();

    /** Sends a short message without blocking. Messages to one server arrive in order. */
    void send(int server, byte[] message);

    /** The same for one that may overtake those, and must if they can stand in a long queue. */
    default void sendUrgent(int server, byte[] message) {
        send(server, message);
    }

    /** Hands over the messages that have arrived, and returns how many. */
    int pollMessages(Consumer<byte[]> receiver);

    /** The team of these servers, given in ascending order. Its collectives take their place in that class's order. */
    Team team(List<Integer> servers, SizeClass sizeClass);
}
