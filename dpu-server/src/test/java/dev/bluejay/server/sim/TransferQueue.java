package dev.bluejay.server.sim;

import dev.bluejay.server.sim.StagingLedger.Borrower;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.Direction;
import dev.bluejay.transport.TransferList;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A lane's open transfers. Their bytes move late, in pieces and in any order; only completions keep their order. */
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

    private final Dice dice;
    private final Trace trace;
    private final StagingLedger ledger;
    private final HostMemory host;
    private final int depth;
    private final ArrayDeque<List<Transfer>> openPosts = new ArrayDeque<>();
    private final List<Transfer> moving = new ArrayList<>();
    private int openTransfers;
    private long posts;

    TransferQueue(Dice dice, Trace trace, StagingLedger ledger, HostMemory host) {
        this.dice = dice;
        this.trace = trace;
        this.ledger = ledger;
        this.host = host;
        depth = dice.pick(List.of(1, 3, 16, 256));
    }

    /** How many posts there have been. */
    long posts() {
        return posts;
    }

    /** Takes some of the transfers, and returns how many. */
    int post(TransferList list, int from) {
        int most = Math.min(list.size() - from, depth - openTransfers);
        if (most == 0) {
            return 0;
        }
        int taken = dice.oneIn(4) ? dice.between(1, most) : most;
        Borrower borrower = list.direction() == Direction.READ ? Borrower.READ : Borrower.WRITE;
        List<Transfer> post = new ArrayList<>();
        for (int index = from; index < from + taken; index++) {
            post.add(new Transfer(
                    list, index, ledger.lend(list.localAddress(index), list.bytes(index), borrower), posts));
        }
        posts++;
        openPosts.add(post);
        moving.addAll(post);
        openTransfers += taken;
        return taken;
    }

    /** Moves some bytes, and returns false if the host denies access. */
    boolean tryAdvance() {
        for (int pieces = moving.isEmpty() ? 0 : dice.scaled(32); pieces > 0 && !moving.isEmpty(); pieces--) {
            int index = dice.below(moving.size());
            Transfer transfer = moving.get(index);
            MemorySegment remote =
                    host.find(transfer.direction, transfer.key, transfer.hostAddress, transfer.staging.byteSize());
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

    /** Whether all transfers in this direction, among the first so many posts, have moved their last byte. */
    boolean haveLanded(Direction direction, long firstPosts) {
        for (Transfer transfer : moving) {
            if (transfer.postNumber < firstPosts && transfer.direction == direction) {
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
        release(openPosts.remove());
        return true;
    }

    void flush() {
        while (!openPosts.isEmpty()) {
            release(openPosts.remove());
        }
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
