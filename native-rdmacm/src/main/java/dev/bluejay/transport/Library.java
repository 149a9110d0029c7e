package dev.bluejay.transport;

import static dev.bluejay.transport.Downcalls.call;
import static dev.bluejay.transport.LibraryLoader.function;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The functions of {@code transport.h}. Pointers are {@code long}s, which callers must keep valid. */
final class Library {
    private static final int TEXT_BYTES = 512;
    private static final int EAGAIN = 11;
    private static final int ENOMEM = 12;

    private static final MemorySegment OFI_PROVIDERS = function("bj_ofi_providers");
    private static final MemorySegment OPEN = function("bj_transport_open");
    private static final MemorySegment CLOSE = function("bj_transport_close");
    private static final MemorySegment LISTEN = function("bj_transport_listen");
    private static final MemorySegment CONNECT = function("bj_transport_connect");
    private static final MemorySegment POLL = function("bj_transport_poll");
    private static final MemorySegment WAIT = function("bj_transport_wait");
    private static final MemorySegment REGISTER = function("bj_region_register");
    private static final MemorySegment EXPECT_REUSE = function("bj_region_expect_reuse");
    private static final MemorySegment DEREGISTER = function("bj_region_deregister");
    private static final MemorySegment RAIL = function("bj_lane_rail");
    private static final MemorySegment SEND = function("bj_lane_send");
    private static final MemorySegment NOTIFY = function("bj_lane_notify");
    private static final MemorySegment POST = function("bj_lane_post");
    private static final MemorySegment CLOSE_LANE = function("bj_lane_close");

    private Library() {}

    static String ofiProviders() {
        try (Outcome outcome = new Outcome()) {
            return outcome.string(call(OFI_PROVIDERS, outcome.result(), outcome.error()));
        }
    }

    static long open(String provider, int peerTimeoutMs) {
        try (Outcome outcome = new Outcome()) {
            long status = call(OPEN, outcome.text(provider), peerTimeoutMs, outcome.result(), outcome.error(), 0, 0);
            return outcome.pointer(status);
        }
    }

    static void close(long transport) {
        call(CLOSE, transport);
    }

    static String listen(long transport, String endpoint) {
        try (Outcome outcome = new Outcome()) {
            long status = call(LISTEN, transport, outcome.text(endpoint), outcome.result(), outcome.error(), 0, 0);
            return outcome.string(status);
        }
    }

    static long connect(long transport, String endpoint, int timeoutMs) {
        try (Outcome outcome = new Outcome()) {
            long name = outcome.text(endpoint);
            return outcome.pointer(call(CONNECT, transport, name, timeoutMs, outcome.result(), outcome.error(), 0));
        }
    }

    static int poll(long transport, long events, int capacity) {
        return (int) call(POLL, transport, events, capacity);
    }

    static void await(long transport, long timeoutNs) {
        call(WAIT, transport, timeoutNs);
    }

    static long register(long transport, long address, long bytes, Access access) {
        int code = switch (access) {
            case LOCAL -> 0;
            case REMOTE_READ -> 1;
            case REMOTE_WRITE -> 2;
        };
        try (Outcome outcome = new Outcome()) {
            return outcome.pointer(call(REGISTER, transport, address, bytes, code, outcome.result(), outcome.error()));
        }
    }

    static void expectReuse(long transport, long region) {
        call(EXPECT_REUSE, transport, region);
    }

    static void deregister(long transport, long region) {
        call(DEREGISTER, transport, region);
    }

    static int railOf(long lane) {
        return (int) call(RAIL, lane);
    }

    static boolean trySend(long lane, byte[] message) {
        return wasTaken("bj_lane_send", Downcalls.callCritical(SEND, lane, message));
    }

    static boolean tryNotify(long lane, int immediate) {
        return wasTaken("bj_lane_notify", (int) call(NOTIFY, lane, Integer.toUnsignedLong(immediate)));
    }

    static int post(long lane, Direction direction, long region, long transfers, int count) {
        int code = direction == Direction.READ ? 0 : 1;
        return checked("bj_lane_post", (int) call(POST, lane, code, region, transfers, count, 0));
    }

    static void closeLane(long lane) {
        call(CLOSE_LANE, lane);
    }

    private static boolean wasTaken(String function, int status) {
        return status != -EAGAIN && checked(function, status) == 0;
    }

    /** Callers have checked the arguments, and a lane's own failures come as events, so this one is a bug. */
    private static int checked(String function, int status) {
        if (status < 0) {
            throw new IllegalStateException(function + " failed with errno " + -status);
        }
        return status;
    }

    /** The memory of one set-up call: its text argument, its result and its {@code struct bj_error}. */
    private static final class Outcome implements AutoCloseable {
        private final Arena arena = Arena.ofConfined();
        private final MemorySegment result = arena.allocate(TEXT_BYTES, Long.BYTES);
        private final MemorySegment error = arena.allocate(TEXT_BYTES);

        long text(String argument) {
            if (argument.indexOf('\0') >= 0) {
                throw new TransportException("a provider or an endpoint cannot hold a NUL character");
            }
            return arena.allocateFrom(argument).address();
        }

        long result() {
            return result.address();
        }

        long error() {
            return error.address();
        }

        long pointer(long status) {
            check(status);
            return result.get(JAVA_LONG, 0);
        }

        String string(long status) {
            check(status);
            return result.getString(0);
        }

        private void check(long status) {
            if ((int) status < 0) {
                throw new TransportException(error.getString(0), (int) status == -ENOMEM);
            }
        }

        @Override
        public void close() {
            arena.close();
        }
    }
}
