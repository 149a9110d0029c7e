package dev.bluejay.server.session;

import dev.bluejay.transport.Lane;
import java.util.ArrayDeque;

/**
 * What waits for room on a lane. Transfers and notices queue apart: a notice needs a receive that the host has posted,
 * and data must keep arriving at a host that makes no call.
 */
final class Outbox {
    private sealed interface Notice {}

    private record Immediate(int value) implements Notice {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared or printed.
    private record Message(byte[] bytes) implements Notice {}

    private final Lane lane;
    private final ArrayDeque<Batch> unposted = new ArrayDeque<>();

    /** One entry for each completion to come, in their order. */
    private final ArrayDeque<Batch> posted = new ArrayDeque<>();

    private final ArrayDeque<Notice> notices = new ArrayDeque<>();

    Outbox(Lane lane) {
        this.lane = lane;
    }

    void post(Batch batch) {
        unposted.add(batch);
        flushTransfers();
    }

    void postImmediate(int value) {
        if (!notices.isEmpty() || !lane.tryNotify(value)) {
            notices.add(new Immediate(value));
        }
    }

    void postMessage(byte[] bytes) {
        if (!notices.isEmpty() || !lane.trySend(bytes)) {
            notices.add(new Message(bytes));
        }
    }

    void onCompleted() {
        posted.remove().openPosts--;
    }

    int flush() {
        return flushTransfers() + flushNotices();
    }

    /** Closes the lane, and only then fails its transfers: until then the NIC may still use their staging. */
    void close() {
        lane.close();
        fail(unposted);
        fail(posted);
        notices.clear();
    }

    private int flushTransfers() {
        int work = 0;
        while (!unposted.isEmpty()) {
            Batch batch = unposted.element();
            int taken = lane.post(batch.transfers, batch.posted);
            if (taken == 0) {
                break;
            }
            batch.posted += taken;
            batch.openPosts++;
            posted.add(batch);
            if (batch.isPosted()) {
                unposted.remove();
            }
            work++;
        }
        return work;
    }

    private int flushNotices() {
        int work = 0;
        for (; !notices.isEmpty() && trySend(notices.element()); work++) {
            notices.remove();
        }
        return work;
    }

    private boolean trySend(Notice notice) {
        return switch (notice) {
            case Immediate immediate -> lane.tryNotify(immediate.value());
            case Message message -> lane.trySend(message.bytes());
        };
    }

    private static void fail(ArrayDeque<Batch> batches) {
        while (!batches.isEmpty()) {
            batches.remove().failed = true;
        }
    }
}
