package dev.bluejay.server.event;

import dev.bluejay.protocol.Fault;
import org.jspecify.annotations.Nullable;

/** Follows one job, and each of its chunks through a slot. The chunks of a failed job may go on after its end. */
public interface JobObserver {
    JobObserver NONE = new JobObserver() {};

    /** All local members have posted. */
    default void onReady() {}

    default void onTicket(long largestBlockBytes) {}

    default void onReading(int slot, long chunk) {}

    default void onExchanging(int slot, long readBytes) {}

    default void onWriting(int slot) {}

    default void onWritten(int slot, long writtenBytes) {}

    default void onEnded(@Nullable Fault fault) {}
}
