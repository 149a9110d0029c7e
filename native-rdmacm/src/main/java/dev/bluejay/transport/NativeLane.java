package dev.bluejay.transport;

import java.lang.ref.Reference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Owns a {@code struct bj_lane}. */
final class NativeLane implements Lane {
    private final NativeTransport transport;
    private final long pointer;
    private final boolean accepted;
    private final int rail;
    private @Nullable LaneListener listener;
    private boolean closed;

    NativeLane(NativeTransport transport, long pointer, boolean accepted) {
        this.transport = transport;
        this.pointer = pointer;
        this.accepted = accepted;
        rail = Library.railOf(pointer);
    }

    @Override
    public int rail() {
        return rail;
    }

    @Override
    public boolean trySend(byte[] message) {
        if (message.length == 0 || message.length > MESSAGE_BYTES) {
            throw new IllegalArgumentException("a message has 1 to " + MESSAGE_BYTES + " bytes, not " + message.length);
        }
        return !closed && Library.trySend(pointer, message);
    }

    @Override
    public boolean tryNotify(int immediate) {
        return !closed && Library.tryNotify(pointer, immediate);
    }

    @Override
    public int post(TransferList transfers, int from) {
        Objects.checkFromToIndex(from, transfers.size(), transfers.size());
        if (!accepted) {
            throw new IllegalStateException("only the end that listens can post transfers");
        }
        if (closed) {
            return 0;
        }
        if (!(transfers.local() instanceof NativeRegion local && local.belongsTo(transport))) {
            throw new IllegalArgumentException("the local region belongs to another transport");
        }
        try {
            return Library.post(
                    pointer,
                    transfers.direction(),
                    local.pointer(),
                    transfers.addressOf(from),
                    transfers.size() - from);
        } finally {
            Reference.reachabilityFence(transfers);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            transport.release(this);
        }
    }

    long pointer() {
        return pointer;
    }

    /** An accepted lane exists before its listener, which is made from it. */
    void listenWith(LaneListener listener) {
        this.listener = Objects.requireNonNull(listener, "listener");
    }

    LaneListener listener() {
        return Objects.requireNonNull(listener);
    }
}
