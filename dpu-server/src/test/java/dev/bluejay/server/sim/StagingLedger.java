package dev.bluejay.server.sim;

import dev.bluejay.server.sim.Trace.Event;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

/** Which parts of one server's staging are lent to the NIC or to MPI. No byte may be lent twice at once. */
final class StagingLedger {
    enum Borrower {
        READ,
        COLLECTIVE,
        WRITE
    }

    private record Loan(long end, Borrower borrower) {}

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
        if (borrower != Borrower.COLLECTIVE && pieceBytes > 0 && address % pieceBytes + bytes > pieceBytes) {
            throw new Violation("a " + borrower + " at offset " + offset + " spans two pieces of staging");
        }
        if (bytes > 0) {
            Map.Entry<Long, Loan> before = loansByAddress.lowerEntry(address + bytes);
            if (before != null && before.getValue().end() > address) {
                throw new Violation("a " + borrower + " uses staging at offset " + offset + " that a "
                        + before.getValue().borrower() + " still owns");
            }
            loansByAddress.put(address, new Loan(address + bytes, borrower));
            if (openLoans.merge(borrower, 1, Integer::sum) == 1 && openLoans.size() == Borrower.values().length) {
                trace.add(Event.STAGES_OVERLAPPED);
            }
        }
        return staging.asSlice(offset, bytes);
    }

    void takeBack(MemorySegment lent) {
        if (lent.byteSize() > 0) {
            Borrower borrower = loansByAddress.remove(lent.address()).borrower();
            openLoans.compute(borrower, (_, open) -> open == 1 ? null : open - 1);
        }
    }

    boolean hasLoans() {
        return !loansByAddress.isEmpty();
    }
}
