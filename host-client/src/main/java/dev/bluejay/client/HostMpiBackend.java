package dev.bluejay.client;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Fault;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPIException;
import mpi.Request;

/** Leaves a group's calls to the host's own MPI, for {@code BLUEJAY_MODE=off}. Errors are then MPI's to report. */
final class HostMpiBackend implements Backend {
    private record Posted(Request request, PendingCall pending) {}

    private final Intracomm comm;
    private final List<Posted> posted = new ArrayList<>();

    HostMpiBackend(Intracomm comm) {
        this.comm = comm;
    }

    @Override
    public void post(Call call, PendingCall pending) {
        try {
            posted.add(new Posted(start(call), pending));
        } catch (MPIException | UnsupportedOperationException e) {
            pending.end("mpi.jar refuses the call: " + e.getMessage());
        }
    }

    @Override
    public void postFault(Fault fault, PendingCall pending) {
        pending.end(fault.cause());
    }

    @Override
    public void poll() {
        posted.removeIf(HostMpiBackend::tryEnd);
    }

    /** The host's MPI advances only while it is called. */
    @Override
    public void nap() {
        Thread.yield();
    }

    @Override
    public void close() {}

    private Request start(Call call) throws MPIException {
        Side send = call.send();
        Side receive = call.receive();
        // mpi.jar has no alltoall in place.
        ByteBuffer from = (call.isInPlace() ? copyOf(send.memory()) : send.memory()).asByteBuffer();
        ByteBuffer to = receive.memory().asByteBuffer();
        if (send.blocks() instanceof Blocks.Even) {
            return comm.iAllToAll(
                    from,
                    (int) send.blocks().count(0),
                    send.type(),
                    to,
                    (int) receive.blocks().count(0),
                    receive.type());
        }
        return comm.iAllToAllv(
                from,
                table(send.blocks()::count),
                table(send.blocks()::displacement),
                send.type(),
                to,
                table(receive.blocks()::count),
                table(receive.blocks()::displacement),
                receive.type());
    }

    private int[] table(IntToLongFunction entry) throws MPIException {
        return IntStream.range(0, comm.getSize())
                .map(member -> (int) entry.applyAsLong(member))
                .toArray();
    }

    private static MemorySegment copyOf(MemorySegment memory) {
        return Arena.ofAuto().allocate(memory.byteSize()).copyFrom(memory);
    }

    private static boolean tryEnd(Posted call) {
        try {
            if (!call.request().test()) {
                return false;
            }
            call.pending().end(null);
        } catch (MPIException e) {
            call.pending().end("the host's MPI failed: " + e.getMessage());
        }
        return true;
    }
}
