package dev.bluejay.server.sim;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * One collective, as all its ranks see it.
 *
 * @param number its place among the scenario's calls, and every member's cookie for it
 * @param parts by member
 * @param recoverable whether some of its requests are marked so
 * @param firstStart the number of the call that set up its persistent request, or {@link #ONCE}
 */
record Call(int number, Group group, List<Part> parts, boolean recoverable, int firstStart) {
    static final int ONCE = -1;

    static final int LARGEST_BLOCK_BYTES = 2 << 20;

    /** Every block is a stretch of this, from a place of its own. */
    private static final byte[] NOISE = new byte[2 * LARGEST_BLOCK_BYTES];

    static {
        new SplittableRandom(0).nextBytes(NOISE);
    }

    Call(int number, Group group, List<Part> parts) {
        this(number, group, parts, false, ONCE);
    }

    /** A host communicator. */
    record Group(long id, List<Integer> ranks) {}

    /** Where the blocks lie in a buffer. */
    record Layout(Datatype datatype, Blocks blocks, int lengthBytes) {
        int blockBytes(int member) {
            return (int) blocks.count(member) * datatype.bytes();
        }

        int blockOffset(int member) {
            return (int) blocks.displacement(member) * datatype.bytes();
        }
    }

    /** One member's request. */
    record Part(Operation operation, Layout send, Layout receive, boolean inPlace, boolean wantsDirect, Flaw flaw) {
        Part with(Flaw other) {
            return new Part(operation, send, receive, inPlace, wantsDirect, other);
        }

        boolean sharesBlocks() {
            return operation.kind() != Operation.Kind.ALLTOALL;
        }

        boolean isBroadcast() {
            return operation.kind() == Operation.Kind.BROADCAST;
        }

        /** Whether a member has anything to send, as this one sees the call. */
        boolean hasSender(int member) {
            return !isBroadcast() || member == operation.root();
        }
    }

    /** What is wrong with a request. */
    enum Flaw {
        NONE(null),
        HOST_CANNOT_PIN(Fault.Kind.NO_MEMORY),
        SHORT_BUFFER(Fault.Kind.BAD_REQUEST),
        OVERFLOWING_COUNT(Fault.Kind.BAD_REQUEST),
        EXTRA_KEY(Fault.Kind.BAD_REQUEST),
        NO_SUCH_ROOT(Fault.Kind.BAD_REQUEST),
        /** Another collective, or another root. */
        OTHER_OPERATION(Fault.Kind.BAD_REQUEST),
        OTHER_SIZES(Fault.Kind.SIZES_DISAGREE),
        WRONG_SEND_KEY(null),
        WRONG_RECEIVE_KEY(null),
        SHORT_SEND_REGION(null),
        SHORT_RECEIVE_REGION(null);

        /** How the call must be rejected. Null if no server can know before it touches the buffer. */
        final Fault.Kind rejection;

        Flaw(Fault.Kind rejection) {
            this.rejection = rejection;
        }
    }

    /** How every member's request must be rejected, or null if it must not be. At most one part has a flaw. */
    Fault.Kind rejection() {
        return parts.stream()
                .map(part -> part.flaw().rejection)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** The rank whose request has the flaw. */
    int culprit() {
        return IntStream.range(0, parts.size())
                .filter(member -> parts.get(member).flaw() != Flaw.NONE)
                .map(group.ranks()::get)
                .findFirst()
                .orElseThrow();
    }

    boolean isPersistent() {
        return firstStart != ONCE;
    }

    /** All starts of a persistent request have the same buffers, though with other data. */
    int bufferNumber() {
        return isPersistent() ? firstStart : number;
    }

    /** A start of the persistent request that this call has set up, or sets up. */
    Call startedAs(int itsNumber) {
        return new Call(itsNumber, group, parts, recoverable, bufferNumber());
    }

    /** One member's mark is enough, and in every third call only the last makes it. */
    boolean isMarkedRecoverableBy(int member) {
        return recoverable && (bufferNumber() % 3 != 0 || member == parts.size() - 1);
    }

    /** Puts what one member sends to another into a buffer. */
    void copyBlock(int source, int destination, byte[] buffer, int offset, int bytes) {
        int column = parts.get(source).sharesBlocks() ? source : destination;
        long block = ((long) number * parts.size() + source) * parts.size() + column;
        if (bytes > 0) {
            System.arraycopy(NOISE, Math.floorMod(block * 1_000_003, LARGEST_BLOCK_BYTES), buffer, offset, bytes);
        }
    }

    @Override
    public String toString() {
        return "call " + number + " (" + parts.getFirst().operation().describe() + ") on ranks " + group.ranks();
    }
}
