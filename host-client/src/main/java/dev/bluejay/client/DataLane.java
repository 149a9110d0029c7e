package dev.bluejay.client;

import dev.bluejay.protocol.HostEncoder;
import dev.bluejay.protocol.HostMessage.OpenDataLane;
import dev.bluejay.protocol.ProtocolException;
import dev.bluejay.protocol.ServerMessage;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.Transport;
import dev.bluejay.transport.TransportException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read-only lane to another rank's server. It gets one attempt. If it fails later, that ends nothing here: once a job
 * needs it, its server has our own server end the session.
 */
final class DataLane implements LaneListener {
    /** The server is known to listen, so a longer silence is a firewall. The staged route is better than waiting. */
    private static final Duration LONGEST_CONNECT = Duration.ofSeconds(5);

    private final int rank;
    private final int server;
    private @Nullable Lane lane;
    private boolean welcomed;
    private @Nullable String obstacle;

    DataLane(int rank, int server) {
        this.rank = rank;
        this.server = server;
    }

    void open(Transport transport, String endpoint, Duration timeout, String secret) {
        try {
            Lane opened = transport.connectReadOnly(endpoint, Collections.min(List.of(timeout, LONGEST_CONNECT)), this);
            lane = opened;
            if (!HostEncoder.encode(new OpenDataLane(secret, rank, opened.rail(), server)).stream()
                    .allMatch(opened::trySend)) {
                onLost("it takes no greeting");
            }
        } catch (TransportException e) {
            onLost(String.valueOf(e.getMessage()));
        }
    }

    boolean awaitsWelcome() {
        return !welcomed && obstacle == null;
    }

    /** Why it is not open. */
    @Nullable
    String obstacle() {
        return obstacle;
    }

    @Override
    public void onMessage(byte[] message) {
        try {
            switch (ServerMessage.decode(message)) {
                case ServerMessage.Welcome _ when !welcomed -> welcomed = true;
                case ServerMessage.Refusal refusal -> onLost(refusal.cause());
                default -> onLost("it broke the protocol");
            }
        } catch (ProtocolException _) {
            onLost("it broke the protocol");
        }
    }

    @Override
    public void onImmediate(int immediate) {
        onLost("it broke the protocol");
    }

    @Override
    public void onCompleted() {
        throw new IllegalStateException("a host posts no transfers");
    }

    /** Once this returns, the server reads no more of this rank's memory. */
    @Override
    public void onLost(String cause) {
        if (lane != null) {
            lane.close();
        }
        if (obstacle == null) {
            obstacle = "rank " + rank + " has no data lane to server " + server + ": " + cause;
        }
    }
}
