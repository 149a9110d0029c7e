package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Dice.Lag;
import dev.bluejay.server.sim.FakeMpi.Round;
import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/**
 * One server's part in an alltoall. It owns its shares until a test has returned true, and moves them only in tests.
 */
final class FakeCollective {
    /** Lent memory, and what it must hold unless someone else has written to it. */
    private static final class Share {
        final MemorySegment memory;
        final MemorySegment expected;
        boolean sent;
        long landedBytes;

        Share(MemorySegment memory) {
            this.memory = memory;
            expected = MemorySegment.ofArray(memory.toArray(ValueLayout.JAVA_BYTE));
        }

        boolean hasLanded() {
            return landedBytes == memory.byteSize();
        }
    }

    private final Dice dice;
    private final Trace trace;
    private final Round round;
    private final int self;
    private final List<Share> outgoing;
    private final List<Share> incoming;

    /** Whether sends end only once they are received. Otherwise MPI buffers them, and this server may run ahead. */
    private final boolean rendezvous;

    FakeCollective(
            Dice dice, Trace trace, Round round, int self, List<MemorySegment> sent, List<MemorySegment> received) {
        this.dice = dice;
        this.trace = trace;
        this.round = round;
        this.self = self;
        outgoing = sent.stream().map(Share::new).toList();
        incoming = received.stream().map(Share::new).toList();
        rendezvous = dice.oneIn(2);
        round.parts[self] = this;
        for (FakeCollective other : round.parts) {
            if (other != null) {
                checkSizes(this, other);
                checkSizes(other, this);
            }
        }
    }

    void advance(Lag lag, Outages outages) {
        for (int peer = 0; peer < round.parts.length; peer++) {
            Share out = outgoing.get(peer);
            if (!out.sent && !lag.holds()) {
                checkUnchanged(out);
                out.sent = true;
                trace.add(Event.BYTES_MOVED);
            }
            FakeCollective sender = round.parts[peer];
            Share in = incoming.get(peer);
            boolean offered = !in.hasLanded() && sender != null && sender.outgoing.get(self).sent;
            if (offered && outages.connects(sender.server(), server()) && !lag.holds()) {
                landPiece(sender.outgoing.get(self), in);
            }
        }
    }

    /** Ends the collective and gives its memory back, if all its shares have moved. */
    boolean tryEnd(StagingLedger ledger) {
        for (int peer = 0; peer < round.parts.length; peer++) {
            FakeCollective receiver = round.parts[peer];
            boolean received = receiver != null && receiver.incoming.get(self).hasLanded();
            if (!outgoing.get(peer).sent
                    || (rendezvous && !received)
                    || !incoming.get(peer).hasLanded()) {
                return false;
            }
        }
        for (List<Share> shares : List.of(outgoing, incoming)) {
            for (Share share : shares) {
                checkUnchanged(share);
                ledger.takeBack(share.memory);
            }
        }
        trace.add(Event.COLLECTIVE_ENDED);
        return true;
    }

    private void landPiece(Share from, Share to) {
        checkUnchanged(to);
        int left = (int) (to.memory.byteSize() - to.landedBytes);
        int bytes = dice.oneIn(3) ? dice.between(1, left) : left;
        MemorySegment.copy(from.expected, to.landedBytes, to.memory, to.landedBytes, bytes);
        MemorySegment.copy(from.expected, to.landedBytes, to.expected, to.landedBytes, bytes);
        to.landedBytes += bytes;
        trace.add(Event.BYTES_MOVED);
    }

    private void checkUnchanged(Share share) {
        if (share.memory.mismatch(share.expected) >= 0) {
            throw new Violation("server " + server() + " changed a buffer that " + round + " owns");
        }
    }

    private static void checkSizes(FakeCollective sender, FakeCollective receiver) {
        long sentBytes = sender.outgoing.get(receiver.self).memory.byteSize();
        long receivedBytes = receiver.incoming.get(sender.self).memory.byteSize();
        if (sentBytes != receivedBytes) {
            throw new Violation("in " + sender.round + ", server " + sender.server() + " sends " + sentBytes
                    + " bytes where server " + receiver.server() + " receives " + receivedBytes);
        }
    }

    private int server() {
        return round.team.get(self);
    }
}
