package dev.bluejay.transport;

import static dev.bluejay.transport.Downcalls.call;
import static dev.bluejay.transport.LibraryLoader.function;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Owns a {@code struct bj_lane}. */
final class NativeLane implements Lane {
    private static final int EAGAIN = 11;

    private static final MemorySegment RAIL = function("bj_lane_rail");
    private static final MemorySegment IS_READ_ONLY = function("bj_lane_is_read_only");
    private static final MemorySegment CROSSES_NETWORK = function("bj_lane_crosses_network");
    private static final MemorySegment SEND = function("bj_lane_send");
    private static final MemorySegment NOTIFY = function("bj_lane_notify");
    private static final MemorySegment POST = function("bj_lane_post");
    private static final MemorySegment CLOSE = function("bj_lane_close");

    private final NativeTransport transport;
    private final long pointer;
    private final boolean accepted;
    private final int rail;
    private final boolean readOnly;
    private final boolean crossesNetwork;
    private @Nullable LaneListener listener;
    private boolean closed;

    NativeLane(NativeTransport transport, long pointer, boolean accepted) {
        this.transport = transport;
        this.pointer = pointer;
        this.accepted = accepted;
        rail = (int) call(RAIL, pointer);
        readOnly = (byte) call(IS_READ_ONLY, pointer) != 0;
        crossesNetwork = (byte) call(CROSSES_NETWORK, pointer) != 0;
    }

    @Override
    public int rail() {
        return rail;
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    @Override
    public boolean crossesNetwork() {
        return crossesNetwork;
    }

    @Override
    public boolean trySend(byte[] message) {
        if (message.length == 0 || message.length > MESSAGE_BYTES) {
            throw new IllegalArgumentException("a message has 1 to " + MESSAGE_BYTES + " bytes, not " + message.length);
        }
        return !closed && wasTaken("bj_lane_send", Downcalls.callCritical(SEND, pointer, message));
    }

    @Override
    public boolean tryNotify(int immediate) {
        return !closed && wasTaken("bj_lane_notify", (int) call(NOTIFY, pointer, Integer.toUnsignedLong(immediate)));
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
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
            int direction = transfers.direction().ordinal();
            int count = transfers.size() - from;
            long taken = call(POST, pointer, direction, local.pointer(), transfers.addressOf(from), count, 0);
            return checked("bj_lane_post", (int) taken);
        } finally {
            Reference.reachabilityFence(transfers);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            transport.forget(this);
            call(CLOSE, pointer);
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

    private static boolean wasTaken(String function, int status) {
        return status != -EAGAIN && checked(function, status) == 0;
    }

    /** The arguments have been checked, and a lane's own failures come as events, so this one is a bug. */
    private static int checked(String function, int status) {
        if (status < 0) {
            throw new IllegalStateException(function + " failed with errno " + -status);
        }
        return status;
    }
}
