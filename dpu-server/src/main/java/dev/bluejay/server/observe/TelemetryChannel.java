package dev.bluejay.server.observe;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.bluejay.server.cluster.ControlMessage.TelemetryPart;
import dev.bluejay.server.cluster.Mailbox;
import dev.bluejay.server.observe.proto.TelemetryMessage;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries telemetry of any length between servers, as control messages. It belongs to the engine's thread. */
public final class TelemetryChannel {
    /** Small enough that MPI sends it without waiting for the receiver. */
    private static final int PART_BYTES = 2048;

    private final Mailbox mailbox;
    private final Map<Integer, ByteString> unfinishedByServer = new HashMap<>();

    public TelemetryChannel(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    /** This server's number. */
    public int server() {
        return mailbox.server();
    }

    public int servers() {
        return mailbox.servers();
    }

    public void send(int server, TelemetryMessage.Builder message) {
        byte[] bytes = message.setSender(server()).build().toByteArray();
        for (int offset = 0; offset < bytes.length; offset += PART_BYTES) {
            ByteBuffer part = ByteBuffer.wrap(bytes, offset, Math.min(PART_BYTES, bytes.length - offset));
            mailbox.send(server, new TelemetryPart(server(), part.limit() == bytes.length, part));
        }
    }

    public @Nullable TelemetryMessage tryReceive() {
        for (TelemetryPart part = mailbox.tryTakeTelemetry(); part != null; part = mailbox.tryTakeTelemetry()) {
            ByteString bytes =
                    unfinishedByServer.merge(part.server(), ByteString.copyFrom(part.bytes()), ByteString::concat);
            if (part.last()) {
                unfinishedByServer.remove(part.server());
                try {
                    return TelemetryMessage.parseFrom(bytes);
                } catch (InvalidProtocolBufferException e) {
                    throw new IllegalStateException("server " + part.server() + " sent malformed telemetry", e);
                }
            }
        }
        return null;
    }
}
