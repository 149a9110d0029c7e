package dev.bluejay.server.route;

import dev.bluejay.transport.Region;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Slots of one size in staging, which one route leases for its chunks. */
public final class Slots {
    private static final int PREFAULTED_BYTES = 4 << 20;

    /**
     * One chunk's memory. On the staged route, MPI sends from its first half and receives into its second.
     *
     * @param number unique among all of the server's slots
     */
    public record Slot(int number, Region region, MemorySegment memory, ByteBuffer sendArea, ByteBuffer receiveArea) {}

    private final int count;
    private final int areaBytes;

    /** A stack, so that the slot used next is the one still in the cache. */
    private final ArrayDeque<Slot> free = new ArrayDeque<>();

    Slots(Region region, MemorySegment memory, int firstNumber, int count) {
        this.count = count;
        areaBytes = (int) (memory.byteSize() / count / 2);
        for (int i = 0; i < count; i++) {
            free.add(slot(firstNumber + i, region, memory.asSlice(2L * areaBytes * i, 2L * areaBytes)));
        }
    }

    public int count() {
        return count;
    }

    public int areaBytes() {
        return areaBytes;
    }

    public boolean hasFree() {
        return !free.isEmpty();
    }

    public boolean areMostlyFree() {
        return 2 * free.size() > count;
    }

    public @Nullable Slot tryLease() {
        return free.poll();
    }

    /** No transfer and no collective may be using the slot. */
    public void release(Slot slot) {
        free.push(slot);
    }

    long leasedBytes() {
        return 2L * areaBytes * (count - free.size());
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
