package dev.bluejay.protocol;

import org.jspecify.annotations.Nullable;

/** A send or receive buffer in a host's memory. Its block arithmetic is safe once {@link #findFlaw} has found none. */
public record HostBuffer(long address, long lengthBytes, long key, Datatype datatype, Blocks blocks) {
    public long blockBytes(int member) {
        return blocks.count(member) * datatype.bytes();
    }

    public long blockAddress(int member) {
        return address + blocks.displacement(member) * datatype.bytes();
    }

    public boolean isEven() {
        return blocks instanceof Blocks.Even;
    }

    /** Says why this cannot be the buffer of a group with so many members, in words that follow "the buffer". */
    @Nullable
    String findFlaw(int members) {
        if (address < 0 || lengthBytes < 0 || address + lengthBytes < 0) {
            return "lies outside the address space: " + Long.toUnsignedString(lengthBytes) + " bytes at 0x"
                    + Long.toHexString(address);
        }
        if (blocks instanceof Blocks.Uneven uneven && uneven.members() != members) {
            return "has " + uneven.members() + " counts for " + members + " ranks";
        }
        try {
            return findOverrun(members);
        } catch (ArithmeticException _) {
            return "has counts whose size in bytes overflows 64 bits";
        }
    }

    private @Nullable String findOverrun(int members) {
        long neededBytes = 0;
        // Of even blocks, the last one ends furthest.
        for (int member = isEven() ? members - 1 : 0; member < members; member++) {
            long count = blocks.count(member);
            if (count < 0) {
                return "has the negative count " + count;
            }
            if (count > 0 && !isEven() && blocks.displacement(member) < 0) {
                return "has the negative displacement " + blocks.displacement(member);
            }
            if (count > 0) {
                long end = isEven()
                        ? Math.multiplyExact(count, members)
                        : Math.addExact(blocks.displacement(member), count);
                neededBytes = Math.max(neededBytes, Math.multiplyExact(end, datatype.bytes()));
            }
        }
        return neededBytes > lengthBytes ? "holds " + lengthBytes + " bytes, but its blocks need " + neededBytes : null;
    }
}
