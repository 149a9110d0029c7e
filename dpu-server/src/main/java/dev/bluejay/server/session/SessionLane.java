package dev.bluejay.server.session;

import dev.bluejay.server.session.Batch.Stripe;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import java.util.ArrayDeque;

/**
 * One lane of a connection, and what waits for room on it. Transfers and notices queue apart: a notice needs a receive
 * that the host has posted, and data must keep arriving at a host that makes no call.
 */
final class SessionLane implements LaneListener {
    private sealed interface Notice {}

    private record Immediate(int value) implements Notice {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared or printed.
    private record Message(byte[] bytes, boolean aside) implements Notice {}

    private final Lane lane;
    private final ArrayDeque<Stripe> unposted = new ArrayDeque<>();

    /** One entry for each completion to come, in their order. */
    private final ArrayDeque<Stripe> posted = new ArrayDeque<>();

    private final ArrayDeque<Notice> notices = new ArrayDeque<>();

    private Connection connection;
    private int hostRail;
    private int unsentAsides;

    SessionLane(Lane lane, Session session) {
        this.lane = lane;
        connection = session;
    }

    /** Every lane begins as the first of a session of its own, until it says that it belongs to another. */
    void moveTo(Connection owner, int rail) {
        connection = owner;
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
            notices.add(new Message(bytes, false));
        }
    }

    /** For a message that is no request's outcome, and must not count as one against the quota. */
    void postAside(byte[] bytes) {
        if (!notices.isEmpty() || !lane.trySend(bytes)) {
            notices.add(new Message(bytes, true));
            unsentAsides++;
        }
    }

    @Override
    public void onMessage(byte[] message) {
        connection.onMessage(this, message);
    }

    @Override
    public void onImmediate(int immediate) {
        connection.refuse("a host may not send immediate data");
    }

    @Override
    public void onCompleted() {
        posted.remove().onCompleted();
    }

    @Override
    public void onLost(String cause) {
        connection.onLost(cause);
    }

    int unsentNotices() {
        return notices.size() - unsentAsides;
    }

    int unsentAsides() {
        return unsentAsides;
    }

    boolean isReadOnly() {
        return lane.isReadOnly();
    }

    boolean isFlushed() {
        return unposted.isEmpty() && notices.isEmpty();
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
        unsentAsides = 0;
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
            unsentAsides -= notices.remove() instanceof Message message && message.aside() ? 1 : 0;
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
