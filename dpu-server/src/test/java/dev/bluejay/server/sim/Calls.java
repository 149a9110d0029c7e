package dev.bluejay.server.sim;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
import dev.bluejay.protocol.Operation;
import dev.bluejay.server.sim.Call.Flaw;
import dev.bluejay.server.sim.Call.Group;
import dev.bluejay.server.sim.Call.Layout;
import dev.bluejay.server.sim.Call.Part;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Makes up calls. */
final class Calls {
    private final Dice dice;
    private final int directPercent;

    /** So many calls in a hundred want the direct route, unless they are alltoalls in place. */
    Calls(Dice dice, int directPercent) {
        this.directPercent = directPercent;
        this.dice = dice;
    }

    /** A call with blocks of one size, in buffers that hold nothing else. */
    static Call even(int number, Group group, Operation operation, int blockBytes, boolean direct) {
        int members = group.ranks().size();
        Layout all = new Layout(Datatype.BYTE, new Blocks.Even(blockBytes), members * blockBytes);
        Layout one = new Layout(Datatype.BYTE, new Blocks.Single(blockBytes), blockBytes);
        Part part = switch (operation.kind()) {
            case ALLTOALL -> new Part(operation, all, all, false, direct, Flaw.NONE);
            case ALLGATHER -> new Part(operation, one, all, true, direct, Flaw.NONE);
            case BROADCAST -> new Part(operation, one, one, true, direct, Flaw.NONE);
        };
        return new Call(number, group, Collections.nCopies(members, part));
    }

    /** A call of any kind and shape, in which one member has the flaw. */
    Call random(int number, Group group, int mostCallBytes, Flaw wantedFlaw) {
        int members = group.ranks().size();
        Operation operation = operation(members);
        boolean broadcast = operation.kind() == Operation.Kind.BROADCAST;
        boolean needsAPeer = wantedFlaw == Flaw.OTHER_OPERATION || (wantedFlaw == Flaw.OTHER_SIZES && broadcast);
        Flaw flaw = needsAPeer && members == 1 ? Flaw.NONE : wantedFlaw;
        int blocks = broadcast ? members : members * members;
        int largestBytes = blockBytes(Math.min(mostCallBytes / blocks, Call.LARGEST_BLOCK_BYTES / 4));
        int culprit = dice.below(members);
        List<Part> parts = parts(operation, members, largestBytes, flaw == Flaw.OTHER_SIZES ? culprit : -1);
        List<Part> asCulpritSees =
                flaw == Flaw.OTHER_OPERATION ? parts(otherThan(operation, members), members, largestBytes, -1) : parts;
        parts.set(culprit, asCulpritSees.get(culprit).with(flaw));
        return new Call(number, group, parts, dice.oneIn(2), Call.ONCE);
    }

    private Operation operation(int members) {
        return switch (dice.below(5)) {
            case 0, 1 -> Operation.ALLTOALL;
            case 2 -> Operation.ALLGATHER;
            default -> Operation.broadcast(dice.below(members));
        };
    }

    private Operation otherThan(Operation operation, int members) {
        Operation other = operation(members);
        return other.equals(operation) ? otherThan(operation, members) : other;
    }

    /** Each member's request. The sizes of {@code miscounter}, if that is a member, are not the others'. */
    private List<Part> parts(Operation operation, int members, int largestBytes, int miscounter) {
        boolean alltoall = operation.kind() == Operation.Kind.ALLTOALL;
        boolean inPlace = miscounter < 0 && dice.oneIn(alltoall ? 4 : 2);
        int[][] bytes = sizes(members, largestBytes, alltoall && inPlace);
        boolean tables = dice.oneIn(4);
        boolean direct = !(alltoall && inPlace) && dice.below(100) < directPercent;
        // Wrong counts, or other settings, can put a rank on another route than its peers.
        int dissenter = direct && dice.oneIn(8) ? dice.below(members) : -1;
        List<Part> parts = new ArrayList<>();
        for (int member = 0; member < members; member++) {
            boolean wantsDirect = direct && member != dissenter;
            if (operation.kind() == Operation.Kind.BROADCAST) {
                Layout block = oneBlock(largestBytes + (member == miscounter ? 1 : 0), gap());
                parts.add(new Part(operation, block, block, true, wantsDirect, Flaw.NONE));
                continue;
            }
            int[] sent = alltoall ? bytes[member].clone() : new int[] {bytes[member][0]};
            int[] received = column(bytes, alltoall ? member : 0);
            if (member == miscounter) {
                disagree(sent, received);
            }
            Layout send = alltoall ? layout(sent, tables) : oneBlock(sent[0], inPlace ? 0 : gap());
            Layout receive = alltoall && inPlace ? send : layout(received, tables);
            parts.add(new Part(operation, send, receive, inPlace, wantsDirect, Flaw.NONE));
        }
        return parts;
    }

    /** Often at or beside a power of two, where thresholds and slices end. */
    private int blockBytes(int most) {
        return switch (dice.below(10)) {
            case 0 -> 0;
            case 1, 2 -> dice.between(1, most);
            case 3, 4, 5 -> Math.min(most, Integer.highestOneBit(dice.scaled(most)) + dice.between(-1, 1));
            default -> dice.scaled(most);
        };
    }

    /** The bytes of each block, by source and destination. */
    private int[][] sizes(int members, int largestBytes, boolean symmetric) {
        boolean even = largestBytes == 0 || !dice.oneIn(3);
        int zeroOdds = dice.pick(List.of(2, 5, 100));
        int unitBytes = dice.pick(List.of(1, 4, 16));
        int usualBytes = dice.oneIn(4) ? Math.min(largestBytes, 100) : largestBytes;
        int[][] bytes = new int[members][members];
        for (int from = 0; from < members; from++) {
            for (int to = 0; to < members; to++) {
                if (even) {
                    bytes[from][to] = largestBytes;
                } else if (symmetric && to < from) {
                    bytes[from][to] = bytes[to][from];
                } else if (!dice.oneIn(zeroOdds)) {
                    bytes[from][to] = dice.between(1, dice.oneIn(members) ? largestBytes : usualBytes) & -unitBytes;
                }
            }
        }
        return bytes;
    }

    /** Makes one count wrong, or all of them alike, which only another rank's request can show. */
    private void disagree(int[] sent, int[] received) {
        if (received.length > 1 && dice.oneIn(2)) {
            Arrays.setAll(sent, member -> sent[member] + 1);
            Arrays.setAll(received, member -> received[member] + 1);
        } else {
            int[] counts = dice.oneIn(2) ? sent : received;
            counts[dice.below(counts.length)]++;
        }
    }

    /** Blocks of one size lie back to back, unless they may have a table. The rest lie in any order, with gaps. */
    private Layout layout(int[] bytes, boolean mayHaveTable) {
        Datatype type = typeFor(bytes);
        if (Arrays.stream(bytes).allMatch(block -> block == bytes[0]) && !(mayHaveTable && dice.oneIn(2))) {
            return new Layout(type, new Blocks.Even(bytes[0] / type.bytes()), bytes.length * bytes[0] + gap());
        }
        long[] counts = new long[bytes.length];
        long[] displacements = new long[bytes.length];
        int end = 0;
        for (int member : dice.permutation(bytes.length)) {
            end += gap();
            displacements[member] = end;
            counts[member] = bytes[member] / type.bytes();
            end += bytes[member] / type.bytes();
        }
        return new Layout(type, new Blocks.Uneven(counts, displacements), end * type.bytes() + gap());
    }

    private Layout oneBlock(int bytes, int gapBytes) {
        Datatype type = typeFor(bytes);
        return new Layout(type, new Blocks.Single(bytes / type.bytes()), bytes + gapBytes);
    }

    private Datatype typeFor(int... bytes) {
        return dice.pick(Arrays.stream(Datatype.values())
                .filter(each -> Arrays.stream(bytes).allMatch(block -> block % each.bytes() == 0))
                .toList());
    }

    private int gap() {
        return dice.oneIn(2) ? 0 : dice.between(1, 9);
    }

    private static int[] column(int[][] bytes, int destination) {
        return Arrays.stream(bytes).mapToInt(row -> row[destination]).toArray();
    }
}
