package dev.bluejay.protocol;

import org.jspecify.annotations.Nullable;

/** A send or receive buffer in a host's memory. Its block arithmetic is safe once {@link #findFlaw} has found none. */
public record HostBuffer(long address, long lengthBytes, Keys keys, Datatype datatype, Blocks blocks) {
    /** A buffer in one piece, on a host with one rail. */
    public HostBuffer(long address, long lengthBytes, long key, Datatype datatype, Blocks blocks) {
        this(address, lengthBytes, Keys.of(key), datatype, blocks);
    }

    public long blockBytes(int member) {
        return blocks.count(member) * datatype.bytes();
    }

    public long blockAddress(int member) {
        return address + blocks.displacement(member) * datatype.bytes();
    }

    /** How many keys and counts describe it. */
    public int tableEntries() {
        return keys.table().size() + (blocks instanceof Blocks.Uneven uneven ? uneven.members() : 1);
    }

    public boolean isEven() {
        return !(blocks instanceof Blocks.Uneven);
    }

    /**
     * How far from the start the blocks of so many members reach.
     *
     * @throws ArithmeticException if that overflows
     */
    public long usedBytes(int members) {
        if (isEven()) {
            int distinct = blocks instanceof Blocks.Single ? 1 : members;
            return Math.multiplyExact(Math.multiplyExact(blocks.count(0), distinct), datatype.bytes());
        }
        long end = 0;
        for (int member = 0; member < members; member++) {
            if (blocks.count(member) > 0) {
                end = Math.max(end, Math.addExact(blocks.displacement(member), blocks.count(member)));
            }
        }
        return Math.multiplyExact(end, datatype.bytes());
    }

    @Nullable
    String findKeyFlaw(int rails) {
        return keys.findFlaw(address, lengthBytes, rails);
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
        for (int member = 0; member < (isEven() ? 1 : members); member++) {
            if (blocks.count(member) < 0) {
                return "has the negative count " + blocks.count(member);
            }
            if (blocks.count(member) > 0 && blocks.displacement(member) < 0) {
                return "has the negative displacement " + blocks.displacement(member);
            }
        }
        try {
            long usedBytes = usedBytes(members);
            if (usedBytes > lengthBytes) {
                return "holds " + lengthBytes + " bytes, but its blocks need " + usedBytes;
            }
            return usedBytes > Limits.BUFFER_BYTES ? "spans more than the limit of 1 TiB" : null;
        } catch (ArithmeticException _) {
            return "has counts whose size in bytes overflows 64 bits";
        }
    }
}
