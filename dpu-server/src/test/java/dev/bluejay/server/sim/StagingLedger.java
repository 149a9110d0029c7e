package dev.bluejay.server.sim;

import static java.util.Objects.requireNonNullElse;

import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

/** Which parts of one server's staging are lent to the NIC or to MPI. A byte is lent twice at once only to be sent. */
final class StagingLedger {
    enum Borrower {
        READ,
        SEND,
        RECEIVE,
        WRITE;

        boolean isMpi() {
            return this == SEND || this == RECEIVE;
        }
    }

    /** A stretch that is lent so many times. No two overlap. */
    private record Loan(long end, Borrower borrower, int times) {}

    private final MemorySegment staging;
    private final Trace trace;
    private final TreeMap<Long, Loan> loansByAddress = new TreeMap<>();
    private final Map<Borrower, Integer> openLoans = new EnumMap<>(Borrower.class);
    private long registeredBytes;
    private long pieceBytes;

    StagingLedger(MemorySegment staging, Trace trace) {
        this.staging = staging;
        this.trace = trace;
    }

    /** From now on only so much of the start is staging, in pieces unless their size is 0. */
    void onRegistered(long bytes, long registeredPieceBytes) {
        registeredBytes = bytes;
        pieceBytes = registeredPieceBytes;
    }

    MemorySegment lend(long address, long bytes, Borrower borrower) {
        long offset = address - staging.address();
        if (offset < 0 || offset + bytes > registeredBytes) {
            throw new Violation("a " + borrower + " of " + bytes + " bytes at offset " + offset + " leaves staging");
        }
        if (!borrower.isMpi() && pieceBytes > 0 && address % pieceBytes + bytes > pieceBytes) {
            throw new Violation("a " + borrower + " at offset " + offset + " spans two pieces of staging");
        }
        if (bytes > 0) {
            cover(address, address + bytes, borrower);
            if (openLoans.merge(borrower, 1, Integer::sum) == 1 && overlapsAllStages()) {
                trace.add(Event.STAGES_OVERLAPPED);
            }
        }
        return staging.asSlice(offset, bytes);
    }

    void takeBack(MemorySegment lent) {
        if (lent.byteSize() == 0) {
            return;
        }
        openLoans.compute(loansByAddress.get(lent.address()).borrower(), (_, open) -> open == 1 ? null : open - 1);
        for (long at = lent.address(); at < lent.address() + lent.byteSize(); ) {
            Loan loan = loansByAddress.remove(at);
            if (loan.times() > 1) {
                loansByAddress.put(at, new Loan(loan.end(), loan.borrower(), loan.times() - 1));
            }
            at = loan.end();
        }
    }

    boolean hasLoans() {
        return !loansByAddress.isEmpty();
    }

    private boolean overlapsAllStages() {
        return openLoans.containsKey(Borrower.READ)
                && openLoans.containsKey(Borrower.WRITE)
                && openLoans.keySet().stream().anyMatch(Borrower::isMpi);
    }

    private void cover(long start, long end, Borrower borrower) {
        splitAt(start);
        splitAt(end);
        for (long at = start; at < end; ) {
            Loan before = loansByAddress.get(at);
            if (before != null
                    && (before.borrower() != borrower || borrower == Borrower.READ || borrower == Borrower.RECEIVE)) {
                throw new Violation("a " + borrower + " uses staging at offset " + (at - staging.address()) + " that a "
                        + before.borrower() + " still owns");
            }
            Loan loan = before == null
                    ? new Loan(Math.min(end, requireNonNullElse(loansByAddress.higherKey(at), end)), borrower, 1)
                    : new Loan(before.end(), borrower, before.times() + 1);
            loansByAddress.put(at, loan);
            at = loan.end();
        }
    }

    private void splitAt(long address) {
        Map.Entry<Long, Loan> before = loansByAddress.lowerEntry(address);
        if (before != null && before.getValue().end() > address) {
            Loan loan = before.getValue();
            loansByAddress.put(before.getKey(), new Loan(address, loan.borrower(), loan.times()));
            loansByAddress.put(address, loan);
        }
    }
}
