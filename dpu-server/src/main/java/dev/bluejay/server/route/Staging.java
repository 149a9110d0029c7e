package dev.bluejay.server.route;

import dev.bluejay.transport.Region;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The memory that all data passes through. It is registered once, and leased to routes in slots of one size. */
public final class Staging {
    /** The least that is of any use: it gives each area two pages. */
    public static final long MIN_BYTES = 64 << 10;

    /** Offsets in a slot are ints, as MPI's displacements are. */
    public static final long MAX_BYTES = 8L << 30;

    /**
     * One chunk being read, two on the wire and one being written. More would only push each other out of the cache.
     */
    public static final int SLOTS = 4;

    private static final int AREA_ALIGNMENT = 4096;
    private static final int PREFAULTED_BYTES = 4 << 20;

    /** One chunk's memory: the area that MPI sends from, then the area that it receives into. */
    public record Slot(int number, Region region, MemorySegment memory, ByteBuffer sendArea, ByteBuffer receiveArea) {}

    private final int areaBytes;

    /** A stack, so that the slot used next is the one still in the cache. */
    private final ArrayDeque<Slot> free = new ArrayDeque<>();

    public Staging(Transport transport, MemorySegment memory) {
        if (memory.byteSize() < MIN_BYTES || memory.byteSize() > MAX_BYTES) {
            throw new IllegalArgumentException("staging of " + memory.byteSize() + " bytes");
        }
        PinnedMemory pinned = PinnedMemory.asMuchAsFits(transport, memory, MIN_BYTES);
        areaBytes = (int) (pinned.bytes() / SLOTS / 2) & -AREA_ALIGNMENT;
        for (int number = 0; number < SLOTS; number++) {
            free.add(slot(number, pinned.region(), memory.asSlice(2L * areaBytes * number, 2L * areaBytes)));
        }
    }

    /** How much of the memory's start is in use, which is less than was given if no more could be pinned. */
    public long bytes() {
        return 2L * SLOTS * areaBytes;
    }

    public int areaBytes() {
        return areaBytes;
    }

    /** The size of the slots that are leased. */
    public long busyBytes() {
        return 2L * areaBytes * (SLOTS - free.size());
    }

    public @Nullable Slot tryLease() {
        return free.poll();
    }

    /** No transfer and no collective may be using the slot. */
    public void release(Slot slot) {
        free.push(slot);
    }

    private Slot slot(int number, Region region, MemorySegment memory) {
        // Where nothing is pinned, nothing has been faulted in. Do that where most chunks will lie.
        memory.asSlice(0, Math.min(areaBytes, PREFAULTED_BYTES)).fill((byte) 0);
        memory.asSlice(areaBytes, Math.min(areaBytes, PREFAULTED_BYTES)).fill((byte) 0);
        return new Slot(
                number,
                region,
                memory,
                memory.asSlice(0, areaBytes).asByteBuffer(),
                memory.asSlice(areaBytes).asByteBuffer());
    }
}
