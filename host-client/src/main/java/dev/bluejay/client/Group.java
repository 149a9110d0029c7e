package dev.bluejay.client;

import dev.bluejay.protocol.Fault;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;
import mpi.MPI;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/** An open communicator: checks its calls, hands them to its backend, and waits for them. */
final class Group {
    /** A wait longer than this hardly notices the cost of being woken. */
    private static final long SPIN_NS = TimeUnit.MILLISECONDS.toNanos(5);

    /** The largest tag that every MPI allows. */
    private static final int UNUSED_TAG = 32767;

    private final Client client;
    private final Lock lock;
    private final Backend backend;
    private final int size;
    private final AtomicInteger pendingCalls = new AtomicInteger();
    private boolean closed;

    Group(Client client, Backend backend, int size) {
        this.client = client;
        this.lock = client.lock();
        this.backend = backend;
        this.size = size;
    }

    HostMemory memory() {
        return client.memory();
    }

    int size() {
        return size;
    }

    OffloadRequest post(Call call) {
        lock.lock();
        try {
            if (closed) {
                throw new IllegalStateException("this Bluejay has been closed");
            }
            Fault fault = call.findFault(size);
            if (fault != null) {
                throw refuse(fault, begin(MemorySegment.NULL, MemorySegment.NULL));
            }
            return start(call.trimmed(size));
        } finally {
            lock.unlock();
        }
    }

    /** Ends the calls that are over, and gives the host's MPI a turn: a peer may need it before it can post. */
    void advance() {
        client.locked(backend::poll);
        try {
            if (!MPI.isFinalized()) {
                MPI.COMM_SELF.iProbe(0, UNUSED_TAG);
            }
        } catch (MPIException e) {
            throw new BluejayException(e);
        }
    }

    void advanceUntil(BooleanSupplier done) {
        long startNs = System.nanoTime();
        client.locked(backend::poll);
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - startNs < SPIN_NS) {
                Thread.yield();
            } else {
                client.locked(backend::nap);
            }
            advance();
        }
    }

    void onEnded(boolean succeeded, @Nullable String reasonToStage) {
        pendingCalls.decrementAndGet();
        client.count(succeeded, reasonToStage);
    }

    void close() {
        advanceUntil(() -> pendingCalls.get() == 0);
        client.locked(() -> {
            if (!closed) {
                closed = true;
                backend.close();
            }
        });
    }

    private PendingCall start(Call call) {
        PendingCall pending = begin(call.send().memory(), call.receive().memory());
        try {
            backend.post(call, pending);
            return pending;
        } catch (BluejayException e) {
            throw refuse(new Fault(Fault.Kind.NO_MEMORY, String.valueOf(e.getMessage())), pending);
        }
    }

    private PendingCall begin(MemorySegment send, MemorySegment receive) {
        pendingCalls.incrementAndGet();
        return new PendingCall(this, memory().hold(send), memory().hold(receive));
    }

    /**
     * The call keeps its place in the group's order, but the program gets no request, so its buffers are free at once.
     */
    private BluejayException refuse(Fault fault, PendingCall pending) {
        pending.releaseBuffers();
        backend.postFault(fault, pending);
        return new BluejayException(fault.cause());
    }
}
