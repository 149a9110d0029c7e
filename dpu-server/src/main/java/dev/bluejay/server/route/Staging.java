package dev.bluejay.server.route;

import dev.bluejay.transport.Region;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** The memory that all chunks pass through. It is registered once, and cut into slots of one size. */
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
    private static final int BUSY_BYTES = 4 << 20;

    /** One chunk's memory: the area that MPI sends from, then the area that it receives into. */
    public record Slot(Region region, MemorySegment memory, ByteBuffer sendArea, ByteBuffer receiveArea) {}

    private final int areaBytes;
    private final List<Slot> slots;

    public Staging(Transport transport, MemorySegment memory) {
        if (memory.byteSize() < MIN_BYTES || memory.byteSize() > MAX_BYTES) {
            throw new IllegalArgumentException("staging of " + memory.byteSize() + " bytes");
        }
        Pinned pinned = Pinned.asMuchAsFits(transport, memory, MIN_BYTES);
        Region region = pinned.region();
        areaBytes = (int) (pinned.bytes() / SLOTS / 2) & -AREA_ALIGNMENT;
        slots = IntStream.range(0, SLOTS)
                .mapToObj(index -> slot(region, memory.asSlice(2L * areaBytes * index, 2L * areaBytes)))
                .toList();
    }

    /** How much of the memory's start is in use, which is less than was given if no more could be pinned. */
    public long bytes() {
        return 2L * SLOTS * areaBytes;
    }

    public int areaBytes() {
        return areaBytes;
    }

    public List<Slot> slots() {
        return slots;
    }

    private Slot slot(Region region, MemorySegment memory) {
        // Where nothing is pinned, nothing has been faulted in. Do that where most chunks will lie.
        memory.asSlice(0, Math.min(areaBytes, BUSY_BYTES)).fill((byte) 0);
        memory.asSlice(areaBytes, Math.min(areaBytes, BUSY_BYTES)).fill((byte) 0);
        return new Slot(
                region,
                memory,
                memory.asSlice(0, areaBytes).asByteBuffer(),
                memory.asSlice(areaBytes).asByteBuffer());
    }
}
