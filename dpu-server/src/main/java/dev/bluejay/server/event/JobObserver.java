package dev.bluejay.server.event;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import org.jspecify.annotations.Nullable;

/** Follows one job, and each of its chunks through a slot. The chunks of a failed job may go on after its end. */
public interface JobObserver {
    /** The first local request that names a collective has come. */
    void onNamed(Operation.Kind kind);

    /** All local members have posted. */
    void onReady();

    void onTicket(long largestBlockBytes, boolean direct);

    /** On the direct route, chunks move before the ticket too. */
    void onReading(int slot, long chunk);

    void onRead(int slot, long readBytes);

    /** Only on the staged route. */
    void onExchanged(int slot);

    void onWritten(int slot, long writtenBytes);

    void onEnded(@Nullable Fault fault);
}
