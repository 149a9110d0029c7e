package dev.bluejay.transport;

import static dev.bluejay.transport.Downcalls.call;
import static dev.bluejay.transport.LibraryLoader.function;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A cursor over the array of {@code struct bj_event} that one native poll has filled. */
final class EventBatch {
    static final int ACCEPTED = 0;
    static final int MESSAGE = 1;
    static final int IMMEDIATE = 2;
    static final int COMPLETED = 3;
    static final int LOST = 4;

    private static final MemorySegment POLL = function("bj_transport_poll");
    private static final MemorySegment WAIT = function("bj_transport_wait");

    private static final int CAPACITY = 64;
    private static final long LANE_OFFSET = 0;
    private static final long DATA_OFFSET = 8;
    private static final long KIND_OFFSET = 16;
    private static final long VALUE_OFFSET = 20;
    private static final long EVENT_BYTES = 24;
    private static final long NO_LANE = 0;

    private final MemorySegment events = Arena.ofAuto().allocate(CAPACITY * EVENT_BYTES, Long.BYTES);
    private long current;
    private long next;
    private long end;

    void pollIfEmpty(long transport) {
        if (next == end) {
            end = (int) call(POLL, transport, events.address(), CAPACITY) * EVENT_BYTES;
            next = 0;
        }
    }

    void awaitIfEmpty(long transport, long timeoutNs) {
        if (next == end) {
            call(WAIT, transport, timeoutNs);
        }
    }

    /** Moves to the next event, if there is one. */
    boolean advance() {
        while (next < end) {
            current = next;
            next += EVENT_BYTES;
            if (lane() != NO_LANE) {
                return true;
            }
        }
        return false;
    }

    /** Forgets a closed lane's events: their data has been freed, and a new lane may get the same pointer. */
    void drop(long lane) {
        for (long offset = next; offset < end; offset += EVENT_BYTES) {
            if (events.get(JAVA_LONG, offset + LANE_OFFSET) == lane) {
                events.set(JAVA_LONG, offset + LANE_OFFSET, NO_LANE);
            }
        }
    }

    void clear() {
        next = end;
    }

    long lane() {
        return events.get(JAVA_LONG, current + LANE_OFFSET);
    }

    int kind() {
        return events.get(JAVA_INT, current + KIND_OFFSET);
    }

    int value() {
        return events.get(JAVA_INT, current + VALUE_OFFSET);
    }

    byte[] message() {
        return Downcalls.bytesAt(events.get(JAVA_LONG, current + DATA_OFFSET), value());
    }

    String cause() {
        return Downcalls.stringAt(events.get(JAVA_LONG, current + DATA_OFFSET));
    }
}
