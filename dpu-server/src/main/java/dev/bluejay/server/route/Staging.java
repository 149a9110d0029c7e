package dev.bluejay.server.route;

import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;

/**
 * The memory that all data passes through. It is registered once, and cut into slots for large staged jobs, for small
 * ones and for the direct route, so that none of the three waits for another.
 */
public final class Staging {
    /** The least that is of any use. */
    public static final long MIN_BYTES = 64 << 10;

    /** Offsets in a slot are ints, as MPI's displacements are. */
    public static final long MAX_BYTES = 8L << 30;

    /**
     * One chunk being read, two on the wire and one being written. More would only push each other out of the cache.
     */
    private static final int STAGED_SLOTS = 4;

    /** Over TCP a chunk then fits one offloaded segment with its headers, and costs a host fewest wake-ups. */
    public static final int DIRECT_SLOT_BYTES = 56 << 10;

    private static final int LEAST_DIRECT_SLOTS = 4;

    /** Small jobs get one such part of staging, and the direct route another. Neither has use for more than this. */
    private static final int PARTS = 16;

    private static final int MOST_PART_BYTES = 4 << 20;

    /** No slot's number is as high. */
    public static final int MOST_SLOTS = 2 * STAGED_SLOTS + MOST_PART_BYTES / DIRECT_SLOT_BYTES;

    public final Slots large;
    public final Slots small;
    public final Slots direct;

    private final long bytes;

    public Staging(Transport transport, MemorySegment memory) {
        if (memory.byteSize() < MIN_BYTES || memory.byteSize() > MAX_BYTES) {
            throw new IllegalArgumentException("staging of " + memory.byteSize() + " bytes");
        }
        PinnedMemory pinned = PinnedMemory.asMuchAsFits(transport, memory, MIN_BYTES);
        // Every area then begins on a cache line.
        bytes = pinned.bytes() & -(MIN_BYTES / 2);
        long partBytes = Math.min(bytes / PARTS, MOST_PART_BYTES);
        int directSlots = (int) Math.max(LEAST_DIRECT_SLOTS, partBytes / DIRECT_SLOT_BYTES);
        long directBytes = Math.min(partBytes, (long) directSlots * DIRECT_SLOT_BYTES);
        large = new Slots(pinned.region(), memory.asSlice(2 * partBytes, bytes - 2 * partBytes), 0, STAGED_SLOTS);
        small = new Slots(pinned.region(), memory.asSlice(0, partBytes), STAGED_SLOTS, STAGED_SLOTS);
        direct = new Slots(pinned.region(), memory.asSlice(partBytes, directBytes), 2 * STAGED_SLOTS, directSlots);
    }

    /** The area of a small slot, on a server whose large slots have this one. */
    public static int smallAreaBytes(int largeAreaBytes) {
        return Math.min(largeAreaBytes / (PARTS - 2), MOST_PART_BYTES / STAGED_SLOTS / 2);
    }

    /** How much of the memory's start is in use, which is less than was given if no more could be pinned. */
    public long bytes() {
        return bytes;
    }

    /** The size of the slots that are leased. */
    public long busyBytes() {
        return large.leasedBytes() + small.leasedBytes() + direct.leasedBytes();
    }
}
