package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.StagingLedger.Borrower;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.Direction;
import dev.bluejay.transport.TransferList;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * A lane's open transfers. Their bytes move late, in pieces and in any order; only completions keep their order. A
 * write completes when the host's NIC has it, which may be long before the host's memory does. A read completes only
 * once that memory has the lane's earlier writes.
 */
final class TransferQueue {
    private static final class Transfer {
        final Direction direction;
        final long key;
        final long hostAddress;
        final MemorySegment staging;
        final long postNumber;
        int start;
        int end;

        Transfer(TransferList list, int index, MemorySegment staging, long postNumber) {
            direction = list.direction();
            key = list.remoteKey(index);
            hostAddress = list.remoteAddress(index);
            this.staging = staging;
            this.postNumber = postNumber;
            end = (int) staging.byteSize();
        }
    }

    /** Part of a write that the host's NIC has acknowledged, and that the host cannot see yet. */
    private record Unseen(Transfer write, int offset, MemorySegment bytes) {}

    private final Dice dice;
    private final Trace trace;
    private final StagingLedger ledger;
    private final HostMemory host;
    private final int server;
    private final int hostRail;
    private final boolean readOnly;
    private final int depth;
    private final boolean buffersWrites;
    private final boolean readsFlush;
    private final Lag landingLag;
    private final ArrayDeque<List<Transfer>> openPosts = new ArrayDeque<>();
    private final List<Transfer> moving = new ArrayList<>();
    private final List<Unseen> unseen = new ArrayList<>();
    private int openTransfers;
    private long posts;

    TransferQueue(World world, int server, StagingLedger ledger, HostMemory host, int hostRail, boolean readOnly) {
        this.server = server;
        this.readOnly = readOnly;
        this.ledger = ledger;
        this.host = host;
        this.hostRail = hostRail;
        dice = world.dice();
        trace = world.trace();
        depth = dice.pick(List.of(1, 3, 16, 256));
        buffersWrites = dice.oneIn(2);
        readsFlush = world.defect() != Defect.NO_FLUSH;
        landingLag = dice.lag();
    }

    boolean isReadOnly() {
        return readOnly;
    }

    boolean isMoving() {
        return !moving.isEmpty();
    }

    boolean isReading() {
        return openPosts.stream().anyMatch(post -> post.getFirst().direction == Direction.READ);
    }

    boolean hasOpenPosts() {
        return !openPosts.isEmpty();
    }

    /** How many posts there have been. */
    long posts() {
        return posts;
    }

    /** Takes some of the transfers, and returns how many. */
    int post(TransferList list, int from) {
        if (readOnly && list.direction() == Direction.WRITE) {
            throw new Violation("a server writes to another server's host");
        }
        int most = Math.min(list.size() - from, depth - openTransfers);
        if (most == 0) {
            return 0;
        }
        int taken = dice.oneIn(4) ? dice.between(1, most) : most;
        Borrower borrower = list.direction() == Direction.READ ? Borrower.READ : Borrower.WRITE;
        List<Transfer> post = new ArrayList<>();
        for (int index = from; index < from + taken; index++) {
            MemorySegment staging = ledger.lend(list.localAddress(index), list.bytes(index), borrower);
            host.onPosted(
                    server, list.direction(), list.remoteKey(index), list.remoteAddress(index), list.bytes(index));
            post.add(new Transfer(list, index, staging, posts));
        }
        if (readOnly) {
            trace.add(Event.READ_OVER_DATA_LANE);
        }
        posts++;
        openPosts.add(post);
        moving.addAll(post);
        openTransfers += taken;
        return taken;
    }

    /** Moves some bytes, and returns false if the host denies access. */
    boolean tryAdvance() {
        for (int pieces = dice.scaled(32); pieces > 0 && !moving.isEmpty(); pieces--) {
            int index = dice.below(moving.size());
            Transfer transfer = moving.get(index);
            MemorySegment remote = find(transfer);
            if (remote == null) {
                return false;
            }
            movePiece(transfer, remote);
            if (transfer.start == transfer.end) {
                moving.remove(index);
            }
        }
        return true;
    }

    /** Lets the host see some of what has been written to it. */
    void land() {
        if (unseen.isEmpty() || landingLag.holds()) {
            return;
        }
        for (int pieces = dice.scaled(32); pieces > 0 && !unseen.isEmpty(); pieces--) {
            land(unseen.remove(dice.below(unseen.size())));
        }
    }

    /** What a NIC has acknowledged reaches memory, at the latest when its host closes the lane. */
    void landAll() {
        unseen.forEach(this::land);
        unseen.clear();
    }

    /** Whether all transfers in this direction, among the first so many posts, have moved their last byte. */
    boolean haveLanded(Direction direction, long firstPosts) {
        for (Transfer transfer : moving) {
            if (transfer.postNumber < firstPosts && transfer.direction == direction) {
                return false;
            }
        }
        for (Unseen piece : unseen) {
            if (piece.write().postNumber < firstPosts && direction == Direction.WRITE) {
                return false;
            }
        }
        return true;
    }

    /** Ends the oldest post, if all its bytes have moved. */
    boolean tryComplete() {
        long oldest = posts - openPosts.size();
        if (openPosts.isEmpty() || (!moving.isEmpty() && moving.getFirst().postNumber == oldest)) {
            return false;
        }
        if (readsFlush && openPosts.element().getFirst().direction == Direction.READ) {
            landWritesBefore(oldest);
        }
        if (!unseen.isEmpty() && unseen.getFirst().write().postNumber <= oldest) {
            trace.add(Event.COMPLETED_UNSEEN);
        }
        release(openPosts.remove());
        return true;
    }

    void flush() {
        while (!openPosts.isEmpty()) {
            release(openPosts.remove());
        }
    }

    private void landWritesBefore(long postNumber) {
        for (Iterator<Unseen> pieces = unseen.iterator(); pieces.hasNext(); ) {
            Unseen piece = pieces.next();
            if (piece.write().postNumber < postNumber) {
                land(piece);
                pieces.remove();
            }
        }
    }

    private void land(Unseen piece) {
        find(piece.write()).asSlice(piece.offset()).copyFrom(piece.bytes());
        trace.add(Event.BYTES_MOVED);
    }

    private MemorySegment find(Transfer transfer) {
        return host.find(
                transfer.direction,
                hostRail,
                readOnly,
                transfer.key,
                transfer.hostAddress,
                transfer.staging.byteSize());
    }

    private void movePiece(Transfer transfer, MemorySegment remote) {
        int left = transfer.end - transfer.start;
        int bytes = dice.oneIn(3) ? dice.between(1, left) : left;
        int offset;
        if (dice.oneIn(2)) {
            offset = transfer.start;
            transfer.start += bytes;
        } else {
            transfer.end -= bytes;
            offset = transfer.end;
        }
        if (transfer.direction == Direction.READ) {
            MemorySegment.copy(remote, offset, transfer.staging, offset, bytes);
        } else if (buffersWrites) {
            byte[] copy = transfer.staging.asSlice(offset, bytes).toArray(ValueLayout.JAVA_BYTE);
            unseen.add(new Unseen(transfer, offset, MemorySegment.ofArray(copy)));
        } else {
            MemorySegment.copy(transfer.staging, offset, remote, offset, bytes);
        }
        trace.add(Event.BYTES_MOVED);
    }

    private void release(List<Transfer> post) {
        post.forEach(transfer -> ledger.takeBack(transfer.staging));
        openTransfers -= post.size();
    }
}
