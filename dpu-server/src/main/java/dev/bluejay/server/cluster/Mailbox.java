package dev.bluejay.server.cluster;

import dev.bluejay.server.cluster.ControlMessage.Heartbeat;
import dev.bluejay.server.cluster.ControlMessage.TelemetryPart;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Control messages between servers. Those to this server itself skip the exchange, but wait for the next poll too. */
public final class Mailbox {
    /** After so many polls in a row that left messages unasked for, a poll takes a batch. */
    private static final int BACKLOG_POLLS = 4;

    private static final int BACKLOG_BATCH = 64;

    private final Exchange exchange;
    private final ControlCodec codec = new ControlCodec();
    private final ArrayDeque<ControlMessage> inbox = new ArrayDeque<>();
    private final ArrayDeque<TelemetryPart> telemetry = new ArrayDeque<>();
    private final Consumer<byte[]> receiver = bytes -> receive(codec.decode(bytes));

    private int fullPolls;

    public Mailbox(Exchange exchange) {
        this.exchange = exchange;
    }

    /** This server's number. */
    public int server() {
        return exchange.server();
    }

    public int servers() {
        return exchange.servers();
    }

    public void send(int server, ControlMessage message) {
        if (server == exchange.server()) {
            receive(message);
        } else if (message instanceof Heartbeat) {
            // Behind the offers of thousands of calls, it could take longer than the peer time-out.
            exchange.sendUrgent(server, codec.encode(message));
        } else {
            exchange.send(server, codec.encode(message));
        }
    }

    /**
     * Delivers what has arrived, and what the handler sends to this server meanwhile. Telemetry is put aside. Neither it
     * nor heartbeats count as work, which would keep an idle server awake; so all must be taken before it sleeps again.
     */
    public int poll(Consumer<ControlMessage> handler) {
        // Asking the exchange costs a system call, which would only delay what is here already.
        int work = deliver(handler);
        int enough = fullPolls >= BACKLOG_POLLS ? BACKLOG_BATCH : 1;
        while (work < enough && exchange.pollMessages(receiver) > 0) {
            work += deliver(handler);
        }
        fullPolls = work >= enough ? Math.min(fullPolls + 1, BACKLOG_POLLS) : 0;
        return work;
    }

    public void broadcast(ControlMessage message) {
        for (int server = 0; server < exchange.servers(); server++) {
            send(server, message);
        }
    }

    public @Nullable TelemetryPart tryTakeTelemetry() {
        return telemetry.poll();
    }

    private void receive(ControlMessage message) {
        if (message instanceof TelemetryPart part) {
            telemetry.add(part);
        } else {
            inbox.add(message);
        }
    }

    private int deliver(Consumer<ControlMessage> handler) {
        int work = 0;
        while (!inbox.isEmpty()) {
            ControlMessage message = inbox.remove();
            handler.accept(message);
            work += message instanceof Heartbeat ? 0 : 1;
        }
        return work;
    }
}
