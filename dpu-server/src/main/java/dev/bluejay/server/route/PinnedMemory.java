package dev.bluejay.server.route;

import dev.bluejay.transport.Access;
import dev.bluejay.transport.Region;
import dev.bluejay.transport.Transport;
import dev.bluejay.transport.TransportException;
import java.lang.foreign.MemorySegment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The start of some memory, registered. */
record PinnedMemory(Region region, long bytes) {
    private static final Logger LOG = LoggerFactory.getLogger(PinnedMemory.class);

    /** Enough for half a dozen lanes on a device that pins their queues too. */
    private static final long ROOM_BYTES = 4 << 20;

    /**
     * Registers all of the memory if that leaves room, or else half of what the system allows: every lane pins buffers
     * too, under the same limit.
     *
     * @param stepBytes the least that is of use, and how closely the limit is sought
     */
    static PinnedMemory asMuchAsFits(Transport transport, MemorySegment memory, long stepBytes) {
        try {
            return pinWithRoom(transport, memory);
        } catch (TransportException refusal) {
            long allowedBytes = refusal.isShortOfMemory() ? bisect(transport, memory, stepBytes) : 0;
            long bytes = allowedBytes / 2 / stepBytes * stepBytes;
            if (bytes == 0) {
                throw refusal;
            }
            LOG.warn(
                    "staging is cut to {} KiB, half of what can be pinned, since sessions need the rest: {}",
                    bytes >> 10,
                    refusal.getMessage());
            return pin(transport, memory, bytes);
        }
    }

    /** A page counts against the limit once for each registration, so a second one shows what room is left. */
    private static PinnedMemory pinWithRoom(Transport transport, MemorySegment memory) {
        PinnedMemory whole = pin(transport, memory, memory.byteSize());
        try {
            pin(transport, memory, Math.min(memory.byteSize(), ROOM_BYTES))
                    .region()
                    .close();
            return whole;
        } catch (TransportException refusal) {
            whole.region().close();
            throw refusal;
        }
    }

    private static long bisect(Transport transport, MemorySegment memory, long stepBytes) {
        long fitting = 0;
        long failing = Math.ceilDiv(memory.byteSize(), stepBytes);
        while (failing - fitting > 1) {
            long middle = (fitting + failing) / 2;
            if (fits(transport, memory, middle * stepBytes)) {
                fitting = middle;
            } else {
                failing = middle;
            }
        }
        return fitting * stepBytes;
    }

    private static boolean fits(Transport transport, MemorySegment memory, long bytes) {
        try {
            pin(transport, memory, bytes).region().close();
            return true;
        } catch (TransportException refusal) {
            if (!refusal.isShortOfMemory()) {
                throw refusal;
            }
            return false;
        }
    }

    private static PinnedMemory pin(Transport transport, MemorySegment memory, long bytes) {
        return new PinnedMemory(transport.register(memory.asSlice(0, bytes), Access.LOCAL), bytes);
    }
}
