package dev.bluejay.server.observe;

import static java.util.Objects.requireNonNull;

import dev.bluejay.server.cluster.ControlMessage.Parcel;
import dev.bluejay.server.cluster.Mailbox;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries letters of any length between servers, as control messages. It belongs to the engine's thread. */
public final class Courier {
    /** Topics, each with a queue of its own. */
    static final int QUESTION = 0;

    static final int ANSWER = 1;
    static final int TRACE = 2;

    /** Small enough that MPI sends it without waiting for the receiver. */
    private static final int PARCEL_BYTES = 2048;

    record Letter(int server, ByteBuffer bytes) {}

    private final Mailbox mailbox;
    private final Map<Integer, ByteArrayOutputStream> unfinishedByServer = new HashMap<>();
    private final Map<Integer, ArrayDeque<Letter>> lettersByTopic =
            Map.of(QUESTION, new ArrayDeque<>(), ANSWER, new ArrayDeque<>(), TRACE, new ArrayDeque<>());
    private int letters;

    public Courier(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    public void onParcel(Parcel parcel) {
        ByteArrayOutputStream letter =
                unfinishedByServer.computeIfAbsent(parcel.server(), _ -> new ByteArrayOutputStream());
        byte[] piece = new byte[parcel.bytes().remaining()];
        parcel.bytes().get(piece);
        letter.writeBytes(piece);
        if (parcel.last()) {
            unfinishedByServer.remove(parcel.server());
            queue(parcel.topic()).add(new Letter(parcel.server(), ByteBuffer.wrap(letter.toByteArray())));
            letters++;
        }
    }

    int server() {
        return mailbox.server();
    }

    int servers() {
        return mailbox.servers();
    }

    void send(int server, int topic, byte[] letter) {
        int offset = 0;
        do {
            ByteBuffer piece = ByteBuffer.wrap(letter, offset, Math.min(PARCEL_BYTES, letter.length - offset));
            offset += piece.remaining();
            mailbox.send(server, new Parcel(server(), topic, offset == letter.length, piece));
        } while (offset < letter.length);
    }

    @Nullable
    Letter tryReceive(int topic) {
        Letter letter = letters == 0 ? null : queue(topic).poll();
        letters -= letter == null ? 0 : 1;
        return letter;
    }

    private ArrayDeque<Letter> queue(int topic) {
        return requireNonNull(lettersByTopic.get(topic));
    }
}
