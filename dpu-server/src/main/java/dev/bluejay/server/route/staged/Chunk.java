package dev.bluejay.server.route.staged;

import static java.util.Objects.requireNonNull;

import dev.bluejay.server.cluster.Shares;
import dev.bluejay.server.cluster.Team;
import dev.bluejay.server.collective.Placement;
import dev.bluejay.server.route.Ledger;
import dev.bluejay.server.route.Staging;
import dev.bluejay.transport.Direction;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A slot, and the chunk that is passing through it: read, then exchanged, then written. A chunk writes the same slice
 * of the same blocks that it has finished reading, which is what makes calls in place safe.
 */
public final class Chunk {
    private final Staging.Slot slot;
    private final int slotNumber;
    private final Ledger ledger;
    private final Shares sent;
    private final Shares received;
    private final HostTransfers transfers;

    private @Nullable Passage passage;
    private long number;
    private Team.@Nullable Collective collective;

    public Chunk(Staging.Slot slot, int slotNumber, int servers, Ledger ledger) {
        this.slot = slot;
        this.slotNumber = slotNumber;
        this.ledger = ledger;
        sent = new Shares(servers);
        received = new Shares(servers);
        transfers = new HostTransfers(slot);
    }

    public Passage passage() {
        return requireNonNull(passage);
    }

    public void postReads(Passage next) {
        passage = next;
        number = next.startChunk();
        next.job.observer().onReading(slotNumber, number);
        next.startTransfers();
        next.layout.placeShares(number, sent, received);
        transfers.begin(next.job, Direction.READ);
        if (!next.isSpoiled()) {
            next.layout.forEachOutgoing(number, sent, regroups() ? transfers.readWhole : transfers.direct);
            transfers.post(next.job);
        }
    }

    public boolean transfersHaveEnded() {
        return transfers.haveEnded();
    }

    /** The ranks whose transfers are still open. */
    public BitSet ranksTransferring() {
        Placement placement = passage().job.placement();
        BitSet ranks = new BitSet();
        for (int local = 0; local < placement.locals(); local++) {
            ranks.set(placement.rankOf(local), !transfers.hasEnded(local));
        }
        return ranks;
    }

    public void postExchange() {
        Passage current = passage();
        ledger.onRead(transfers.bytes());
        current.job.observer().onExchanging(slotNumber, transfers.bytes());
        current.endTransfers();
        int failedLocal = transfers.findFailed();
        if (failedLocal >= 0) {
            current.spoil(current.job.placement().rankOf(failedLocal));
        }
        if (regroups() && !current.isSpoiled()) {
            transfers.rewind();
            current.layout.forEachOutgoing(number, sent, transfers.sortForSending);
        }
        putStatus(current);
        collective = current.layout.hasEqualShares()
                ? current.team().postEqual(slot.sendArea(), slot.receiveArea(), sent.bytes(0))
                : current.team().postUnequal(slot.sendArea(), sent, slot.receiveArea(), received);
    }

    public boolean testExchange() {
        return requireNonNull(collective).test();
    }

    /** A write that fails spoils nothing: its own session has ended, and no other rank depends on it. */
    public void postWrites() {
        Passage current = passage();
        current.job.observer().onWriting(slotNumber);
        checkStatus(current);
        current.startTransfers();
        transfers.begin(current.job, Direction.WRITE);
        if (!current.isSpoiled()) {
            current.layout.forEachIncoming(
                    number, sent, received, regroups() ? transfers.writeWhole : transfers.direct);
            transfers.post(current.job);
        }
    }

    /** Frees the slot, and returns whose chunk it held. */
    public Passage end() {
        Passage ended = passage();
        ledger.onWritten(transfers.bytes());
        ended.job.observer().onWritten(slotNumber, transfers.bytes());
        ended.endTransfers();
        ended.endChunk();
        passage = null;
        collective = null;
        return ended;
    }

    private void putStatus(Passage current) {
        for (int peer = 0; peer < current.layout.plan().peers(); peer++) {
            int offset = ChunkLayout.statusOffset(sent, peer);
            if (offset >= 0) {
                slot.sendArea().putInt(offset, current.lostRank());
            }
        }
    }

    private void checkStatus(Passage current) {
        for (int peer = 0; peer < current.layout.plan().peers(); peer++) {
            int offset = ChunkLayout.statusOffset(received, peer);
            if (offset >= 0 && slot.receiveArea().getInt(offset) != Passage.NO_RANK) {
                current.spoil(slot.receiveArea().getInt(offset));
            }
        }
    }

    private boolean regroups() {
        return passage().layout.plan().regroups();
    }
}
