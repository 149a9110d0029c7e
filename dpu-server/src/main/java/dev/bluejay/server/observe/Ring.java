package dev.bluejay.server.observe;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A bounded queue from one thread to one other. It has no lock, which a reader that lost its core would keep. */
final class Ring<T> {
    private final AtomicReferenceArray<@Nullable T> cells;
    private final AtomicLong dropped = new AtomicLong();
    private int tail;
    private int head;

    Ring(int capacity) {
        cells = new AtomicReferenceArray<>(capacity);
    }

    /** Drops the item if the ring is full. */
    void offer(T item) {
        if (cells.getAcquire(tail) == null) {
            cells.setRelease(tail, item);
            tail = (tail + 1) % cells.length();
        } else {
            dropped.incrementAndGet();
        }
    }

    /** Hands over at most one ringful, so that it ends however fast the writer is. */
    void drain(Consumer<T> reader) {
        T item;
        for (int left = cells.length(); left > 0 && (item = cells.getAndSet(head, null)) != null; left--) {
            head = (head + 1) % cells.length();
            reader.accept(item);
        }
    }

    long dropped() {
        return dropped.get();
    }
}
