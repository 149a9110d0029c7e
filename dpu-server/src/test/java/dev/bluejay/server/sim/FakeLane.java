package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.Direction;
import dev.bluejay.transport.Lane;
import dev.bluejay.transport.LaneListener;
import dev.bluejay.transport.TransferList;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;

/** Both ends of a lane. The server's is the {@link Lane}; the methods that name the host are the other. */
final class FakeLane implements Lane {
    static final String BROKEN = "the lane broke";

    /** A message or an immediate on its way to the host. */
    private record Notice(boolean immediate, long earlierPosts, Consumer<LaneListener> delivery) {}

    private final Dice dice;
    private final Trace trace;
    private final Defect defect;
    private final TransferQueue transfers;
    private final int credits;
    private final Lag roomLag;
    private final Lag dataLag;
    private final Lag completionLag;
    private final Lag messageLag;
    private final ArrayDeque<byte[]> toServer = new ArrayDeque<>();
    private final ArrayDeque<Notice> toHost = new ArrayDeque<>();
    private boolean broken;
    private boolean closedByServer;
    private boolean closedByHost;

    /** How many completions the transfers have had, and how many the server was given. Only a defect parts them. */
    private long completions;

    private long reportedCompletions;

    FakeLane(World world, TransferQueue transfers) {
        this.transfers = transfers;
        dice = world.dice();
        trace = world.trace();
        defect = world.defect();
        credits = dice.pick(List.of(1, 2, 64));
        roomLag = dice.lag();
        dataLag = dice.lag();
        completionLag = dice.lag();
        messageLag = dice.lag();
    }

    @Override
    public int rail() {
        return 0;
    }

    @Override
    public boolean isReadOnly() {
        return transfers.isReadOnly();
    }

    @Override
    public boolean crossesNetwork() {
        throw new Violation("only a host can ask whether its lane crosses a network");
    }

    @Override
    public boolean trySend(byte[] message) {
        if (message.length == 0 || message.length > MESSAGE_BYTES) {
            throw new Violation("a message of " + message.length + " bytes on a lane");
        }
        byte[] copy = message.clone();
        return tryQueue(new Notice(false, transfers.posts(), host -> host.onMessage(copy)));
    }

    @Override
    public boolean tryNotify(int immediate) {
        if (isReadOnly()) {
            throw new Violation("an immediate on a read-only lane");
        }
        return tryQueue(new Notice(true, transfers.posts(), host -> host.onImmediate(immediate)));
    }

    @Override
    public int post(TransferList list, int from) {
        return declines() ? 0 : transfers.post(list, from);
    }

    @Override
    public void close() {
        if (!closedByServer) {
            closedByServer = true;
            cut();
            transfers.flush();
        }
    }

    /** The NICs' turn. It needs no call at either end. */
    void advance() {
        if (!broken && transfers.isMoving() && !dataLag.holds() && !transfers.tryAdvance()) {
            cut();
        }
        transfers.land();
    }

    /** Gives the server at most one event, and returns whether it did. */
    boolean tryDeliverToServer(LaneListener server) {
        if (closedByServer) {
            return false;
        }
        if (tryTakeCompletion()) {
            server.onCompleted();
        } else if ((toServer.isEmpty() && !broken) || messageLag.holds()) {
            return false;
        } else if (toServer.isEmpty()) {
            trace.add(Event.LANE_ENDED);
            close();
            server.onLost(BROKEN);
        } else {
            trace.add(Event.MESSAGE_MOVED);
            server.onMessage(toServer.remove());
        }
        return true;
    }

    boolean trySendFromHost(byte[] message) {
        return !broken && toServer.size() < credits && toServer.add(message);
    }

    void pollFromHost(LaneListener host) {
        while (!closedByHost && !toHost.isEmpty() && mayArrive(toHost.element()) && !messageLag.holds()) {
            trace.add(Event.MESSAGE_MOVED);
            toHost.remove().delivery().accept(host);
        }
        if (!closedByHost && broken && toHost.isEmpty()) {
            closeFromHost();
            host.onLost(BROKEN);
        }
    }

    void closeFromHost() {
        trace.add(Event.LANE_ENDED);
        closedByHost = true;
        cut();
        landAcknowledged();
    }

    void landAcknowledged() {
        transfers.landAll();
    }

    boolean carriesNotice(boolean immediate) {
        return toHost.stream().anyMatch(notice -> notice.immediate() == immediate);
    }

    private boolean tryTakeCompletion() {
        if (transfers.hasOpenPosts() && !completionLag.holds() && transfers.tryComplete()) {
            trace.add(Event.TRANSFERS_COMPLETED);
            if (++completions == 3 && defect == Defect.LOST_COMPLETION) {
                reportedCompletions++;
            }
        }
        long due = defect == Defect.EARLY_SLOT && !transfers.isReading() ? transfers.posts() : completions;
        if (reportedCompletions >= due) {
            return false;
        }
        reportedCompletions++;
        return true;
    }

    private boolean tryQueue(Notice notice) {
        if (toHost.size() == credits || declines()) {
            return false;
        }
        return broken || toHost.add(notice);
    }

    /** A broken lane may seem to work until its loss is reported. */
    private boolean declines() {
        return closedByServer || roomLag.holds() || (broken && dice.oneIn(2));
    }

    /** As on a NIC, a message is no fence for the reads before it. */
    private boolean mayArrive(Notice notice) {
        return transfers.haveLanded(Direction.WRITE, notice.earlierPosts())
                && (!notice.immediate() || transfers.haveLanded(Direction.READ, notice.earlierPosts()));
    }

    /** Stops the data where it is, and drops some of what was sent last. */
    void cut() {
        if (broken) {
            return;
        }
        broken = true;
        while (!toServer.isEmpty() && dice.oneIn(2)) {
            toServer.removeLast();
        }
        while (!toHost.isEmpty() && (!toHost.stream().allMatch(this::mayArrive) || dice.oneIn(2))) {
            toHost.removeLast();
        }
    }
}
