package dev.bluejay.client;

import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;
import mpi.MPI;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/** An open communicator, or a persistent request's copy of one: checks its calls, posts them, and waits for them. */
final class Group {
    /** A wait longer than this hardly notices the cost of being woken. */
    private static final long SPIN_NS = TimeUnit.MILLISECONDS.toNanos(5);

    /** The largest tag that every MPI allows. */
    private static final int UNUSED_TAG = 32767;

    private final Client client;
    private final Lock lock;
    private final Backend backend;
    private final int size;
    private final int self;
    private final AtomicInteger pendingCalls = new AtomicInteger();
    private boolean closed;

    Group(Client client, Backend backend, int size, int self) {
        this.client = client;
        this.lock = client.lock();
        this.backend = backend;
        this.size = size;
        this.self = self;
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
            requireOpen();
            CheckedCall checked = check(call, false);
            return start(checked, checked::release);
        } finally {
            lock.unlock();
        }
    }

    /** The request gets a group of its own, so that members may start theirs in different orders. */
    PersistentRequest init(Call call) {
        client.locked(this::requireOpen);
        Group own = new Group(client, backend.openChild(client), size, self);
        lock.lock();
        try {
            return new PersistentRequest(client, own, own.check(call, true));
        } finally {
            lock.unlock();
        }
    }

    /** The caller holds the client's lock. A call with a fault throws, but keeps its place in the group's order. */
    PendingCall start(CheckedCall checked, Runnable onEnd) {
        pendingCalls.incrementAndGet();
        PendingCall pending = new PendingCall(this, checked.call().operation(), onEnd);
        return switch (checked) {
            case CheckedCall.Faulty faulty -> throw refuse(faulty.fault(), pending);
            case CheckedCall.Sound sound -> {
                Fault fault = sound.call().findBufferFault(self);
                if (fault != null) {
                    throw refuse(fault, pending);
                }
                sound.prepared().post(pending);
                yield pending;
            }
        };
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

    void onEnded(Operation operation, boolean succeeded, @Nullable String reasonToStage) {
        pendingCalls.decrementAndGet();
        client.counts(operation.kind()).add(succeeded, reasonToStage);
    }

    /** Only the first call runs {@code onClosed}, under the client's lock. */
    void close(Runnable onClosed) {
        advanceUntil(() -> pendingCalls.get() == 0);
        client.locked(() -> {
            if (!closed) {
                closed = true;
                onClosed.run();
                backend.close();
            }
        });
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("this Bluejay has been closed");
        }
    }

    private CheckedCall check(Call given, boolean persistent) {
        Fault fault = backend.findLack(given.operation(), persistent);
        fault = fault == null ? given.findFault(size, self) : fault;
        if (fault != null) {
            return new CheckedCall.Faulty(given, fault);
        }
        Call call = given.trimmed(size, self);
        Registrations send = memory().hold(call.send().memory());
        Registrations receive = memory().hold(call.receive().memory());
        try {
            return new CheckedCall.Sound(call, send, receive, backend.prepare(call, send, receive, persistent));
        } catch (BluejayException e) {
            send.release();
            receive.release();
            return new CheckedCall.Faulty(call, new Fault(Fault.Kind.NO_MEMORY, String.valueOf(e.getMessage())));
        }
    }

    private BluejayException refuse(Fault fault, PendingCall pending) {
        backend.postFault(fault, pending);
        return new BluejayException(fault.cause());
    }
}
