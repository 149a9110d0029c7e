package dev.bluejay.client;

import dev.bluejay.protocol.Fault;

/** A call whose arguments have been looked at. All that can be done before it starts has been. */
sealed interface CheckedCall {
    Call call();

    /** A start has ended, and another may follow. The caller holds the client's lock. */
    default void onUsed() {}

    /** Lets go of the buffers, once no start is in flight. The caller holds the client's lock. */
    default void release() {}

    record Sound(Call call, Registrations send, Registrations receive, Backend.PreparedCall prepared)
            implements CheckedCall {
        @Override
        public void onUsed() {
            send.onUsed();
            receive.onUsed();
        }

        @Override
        public void release() {
            send.release();
            receive.release();
        }
    }

    /** It holds no buffers. */
    record Faulty(Call call, Fault fault) implements CheckedCall {}
}
