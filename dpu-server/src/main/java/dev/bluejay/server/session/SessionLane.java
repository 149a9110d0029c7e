package dev.bluejay.server.session;

import dev.bluejay.server.session.Batch.Stripe;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import java.util.ArrayDeque;

/**
 * One lane of a session, and what waits for room on it. Transfers and notices queue apart: a notice needs a receive
 * that the host has posted, and data must keep arriving at a host that makes no call.
 */
final class SessionLane implements LaneListener {
    private sealed interface Notice {}

    private record Immediate(int value) implements Notice {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared or printed.
    private record Message(byte[] bytes) implements Notice {}

    private final Lane lane;
    private final ArrayDeque<Stripe> unposted = new ArrayDeque<>();

    /** One entry for each completion to come, in their order. */
    private final ArrayDeque<Stripe> posted = new ArrayDeque<>();

    private final ArrayDeque<Notice> notices = new ArrayDeque<>();

    private Session session;
    private int hostRail;

    SessionLane(Lane lane, Session session) {
        this.lane = lane;
        this.session = session;
    }

    /** Every lane begins as the first of a session of its own, until it says that it belongs to another. */
    void moveTo(Session owner, int rail) {
        session = owner;
        hostRail = rail;
    }

    int hostRail() {
        return hostRail;
    }

    void post(Stripe stripe) {
        unposted.add(stripe);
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

    @Override
    public void onMessage(byte[] message) {
        session.onMessage(this, message);
    }

    @Override
    public void onImmediate(int immediate) {
        session.refuse("a host may not send immediate data");
    }

    @Override
    public void onCompleted() {
        posted.remove().onCompleted();
    }

    @Override
    public void onLost(String cause) {
        session.onLost(cause);
    }

    int unsentNotices() {
        return notices.size();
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
        for (; !unposted.isEmpty() && unposted.element().tryPost(lane); work++) {
            posted.add(unposted.element());
            if (unposted.element().isPosted()) {
                unposted.remove();
            }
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

    private static void fail(ArrayDeque<Stripe> stripes) {
        while (!stripes.isEmpty()) {
            stripes.remove().fail();
        }
    }
}
