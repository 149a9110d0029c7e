package dev.bluejay.server.sim;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Datatype;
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

    /** So many calls in a hundred want the direct route, unless they are in place. */
    Calls(Dice dice, int directPercent) {
        this.directPercent = directPercent;
        this.dice = dice;
    }

    /** A plain alltoall. */
    static Call even(int number, Group group, int blockBytes, boolean direct) {
        int members = group.ranks().size();
        Layout layout = new Layout(Datatype.BYTE, new Blocks.Even(blockBytes), members * blockBytes);
        return new Call(
                number, group, Collections.nCopies(members, new Part(layout, layout, false, direct, Flaw.NONE)));
    }

    /** A call of any shape, in which one member has the flaw. */
    Call random(int number, Group group, int mostBlockBytes, Flaw flaw) {
        int members = group.ranks().size();
        boolean inPlace = flaw != Flaw.OTHER_SIZES && dice.oneIn(4);
        int[][] bytes = sizes(members, blockBytes(mostBlockBytes), inPlace);
        boolean tables = dice.oneIn(4);
        int culprit = dice.below(members);
        boolean direct = !inPlace && dice.below(100) < directPercent;
        // Wrong counts, or other settings, can put a rank on another route than its peers.
        int dissenter = direct && dice.oneIn(8) ? dice.below(members) : -1;
        List<Part> parts = new ArrayList<>();
        for (int member = 0; member < members; member++) {
            int[] sent = bytes[member].clone();
            int[] received = column(bytes, member);
            if (member == culprit && flaw == Flaw.OTHER_SIZES) {
                disagree(sent, received);
            }
            Layout send = layout(sent, tables);
            parts.add(new Part(
                    send,
                    inPlace ? send : layout(received, tables),
                    inPlace,
                    direct && member != dissenter,
                    member == culprit ? flaw : Flaw.NONE));
        }
        return new Call(number, group, parts, dice.oneIn(2));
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
        if (sent.length > 1 && dice.oneIn(2)) {
            Arrays.setAll(sent, member -> sent[member] + 1);
            Arrays.setAll(received, member -> received[member] + 1);
        } else {
            int[] counts = dice.oneIn(2) ? sent : received;
            counts[dice.below(counts.length)]++;
        }
    }

    /** Blocks of one size lie back to back, unless they may have a table. The rest lie in any order, with gaps. */
    private Layout layout(int[] bytes, boolean mayHaveTable) {
        Datatype type = dice.pick(Arrays.stream(Datatype.values())
                .filter(each -> Arrays.stream(bytes).allMatch(block -> block % each.bytes() == 0))
                .toList());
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

    private int gap() {
        return dice.oneIn(2) ? 0 : dice.between(1, 9);
    }

    private static int[] column(int[][] bytes, int destination) {
        return Arrays.stream(bytes).mapToInt(row -> row[destination]).toArray();
    }
}
