package dev.bluejay.transport;

import static dev.bluejay.transport.Downcalls.call;
import static dev.bluejay.transport.LibraryLoader.function;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A transport of the C library. Once it is closed, its methods throw and its lanes decline. */
public final class NativeTransport implements Transport {
    private final String provider;
    private final long pointer;
    private final EventBatch events = new EventBatch();
    private final LaneTable lanes = new LaneTable();
    private final Set<NativeRegion> regions = new HashSet<>();
    private @Nullable Function<Lane, LaneListener> acceptor;
    private boolean polling;
    private boolean closed;

    private NativeTransport(String provider, long pointer) {
        this.provider = provider;
        this.pointer = pointer;
    }

    /**
     * Opens a {@link TransportKind} by its name in addresses, such as {@code rdmacm} or {@code ofi+tcp}.
     *
     * @param peerTimeout how long a peer's machine may be out of reach before its lanes are lost
     */
    public static Transport open(String provider, Duration peerTimeout) {
        return new NativeTransport(
                provider, SetupCall.forPointer(function("bj_transport_open"), provider, toMs(peerTimeout)));
    }

    /**
     * Loads libfabric, and names those of its providers that can serve here.
     *
     * @throws TransportException with the reason, if libfabric is missing or none can
     */
    public static List<String> ofiProviders() {
        return List.of(SetupCall.forText(function("bj_ofi_providers")).split(", "));
    }

    @Override
    public Address listen(String endpoint, Function<Lane, LaneListener> acceptor) {
        checkOpen();
        Objects.requireNonNull(acceptor, "acceptor");
        Address address = new Address(provider, SetupCall.forText(function("bj_transport_listen"), pointer, endpoint));
        this.acceptor = acceptor;
        return address;
    }

    @Override
    public Lane connect(String endpoint, Duration timeout, LaneListener listener) {
        return connectWith("bj_transport_connect", endpoint, timeout, listener);
    }

    @Override
    public Lane connectReadOnly(String endpoint, Duration timeout, LaneListener listener) {
        return connectWith("bj_transport_connect_read_only", endpoint, timeout, listener);
    }

    @Override
    public Region register(MemorySegment memory, Access access) {
        checkOpen();
        if (!memory.isNative()) {
            throw new TransportException("cannot register heap memory; use a direct buffer or an arena's segment");
        }
        if (!memory.scope().isAlive()) {
            throw new TransportException("cannot register memory whose arena has been closed");
        }
        if (memory.isReadOnly() && access != Access.REMOTE_READ) {
            throw new TransportException("cannot register read-only memory to be written");
        }
        NativeRegion region = new NativeRegion(this, memory, access);
        regions.add(region);
        return region;
    }

    /** If a listener throws, the exception passes through, and the next poll goes on with the rest of the batch. */
    @Override
    public int poll() {
        checkOpen();
        if (polling) {
            throw new IllegalStateException("a listener must not poll");
        }
        events.pollIfEmpty(pointer);
        int count = 0;
        polling = true;
        try {
            for (; events.advance(); count++) {
                dispatch();
            }
        } finally {
            polling = false;
        }
        return count;
    }

    @Override
    public void await(long timeoutNs) {
        checkOpen();
        events.awaitIfEmpty(pointer, timeoutNs);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        events.clear();
        for (NativeLane lane : lanes.snapshot()) {
            lane.close();
        }
        for (NativeRegion region : List.copyOf(regions)) {
            region.close();
        }
        call(function("bj_transport_close"), pointer);
    }

    long pointer() {
        return pointer;
    }

    void forget(NativeLane lane) {
        events.drop(lane.pointer());
        lanes.remove(lane);
    }

    void forget(NativeRegion region) {
        regions.remove(region);
    }

    private Lane connectWith(String name, String endpoint, Duration timeout, LaneListener listener) {
        checkOpen();
        Objects.requireNonNull(listener, "listener");
        long connected = SetupCall.forPointer(function(name), pointer, endpoint, toMs(timeout));
        NativeLane lane = new NativeLane(this, connected, false);
        lane.listenWith(listener);
        lanes.add(lane);
        return lane;
    }

    private void dispatch() {
        int kind = events.kind();
        if (kind == EventBatch.ACCEPTED) {
            onAccepted(new NativeLane(this, events.lane(), true));
            return;
        }
        NativeLane lane = lanes.get(events.lane());
        switch (kind) {
            case EventBatch.MESSAGE -> lane.listener().onMessage(events.message());
            case EventBatch.IMMEDIATE -> lane.listener().onImmediate(events.value());
            case EventBatch.COMPLETED -> lane.listener().onCompleted();
            case EventBatch.LOST -> onLost(lane, events.cause());
            default -> throw new IllegalStateException("an event of the unknown kind " + kind);
        }
    }

    private void onAccepted(NativeLane lane) {
        lanes.add(lane);
        try {
            lane.listenWith(Objects.requireNonNull(acceptor).apply(lane));
        } catch (RuntimeException | Error e) {
            lane.close();
            throw e;
        }
    }

    private static void onLost(NativeLane lane, String cause) {
        lane.close();
        lane.listener().onLost(cause);
    }

    private static int toMs(Duration timeout) {
        return Math.clamp(TimeUnit.MILLISECONDS.convert(timeout), 0, Integer.MAX_VALUE);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the " + provider + " transport has been closed");
        }
    }
}
