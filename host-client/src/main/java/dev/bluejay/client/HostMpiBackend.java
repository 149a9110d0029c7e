package dev.bluejay.client;

import dev.bluejay.protocol.Blocks;
import dev.bluejay.protocol.Fault;
import dev.bluejay.protocol.Operation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.jspecify.annotations.Nullable;

/** Leaves a group's calls to the host's own MPI, for {@code BLUEJAY_MODE=off}. Errors are then MPI's to report. */
final class HostMpiBackend implements Backend {
    private record Posted(Request request, PendingCall pending) {}

    private final Intracomm comm;
    private final boolean ownsComm;
    private final List<Posted> posted = new ArrayList<>();

    HostMpiBackend(Intracomm comm, boolean ownsComm) {
        this.comm = comm;
        this.ownsComm = ownsComm;
    }

    @Override
    public @Nullable Fault findLack(Operation operation, boolean persistent) {
        return null;
    }

    /** mpi.jar has no persistent collectives, so each start is a call. */
    @Override
    public PreparedCall prepare(Call call, Registrations send, Registrations receive, boolean persistent) {
        return pending -> {
            try {
                posted.add(new Posted(start(call), pending));
            } catch (MPIException | UnsupportedOperationException e) {
                pending.end("mpi.jar refuses the call: " + e.getMessage());
            }
        };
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
    public Backend openChild(Client client) {
        try {
            return new HostMpiBackend(comm.dup(), true);
        } catch (MPIException e) {
            throw new BluejayException(e);
        }
    }

    @Override
    public void close() {
        try {
            if (ownsComm && !MPI.isFinalized()) {
                comm.free();
            }
        } catch (MPIException e) {
            throw new BluejayException(e);
        }
    }

    private Request start(Call call) throws MPIException {
        Side receive = call.receive();
        return switch (call.operation().kind()) {
            case ALLTOALL -> startAlltoall(call.send(), sourceOf(call), receive);
            case ALLGATHER -> startAllgather(call.send(), sourceOf(call), receive);
            case BROADCAST ->
                comm.iBcast(
                        receive.memory().asByteBuffer(),
                        (int) receive.blocks().count(0),
                        receive.type(),
                        call.operation().root());
        };
    }

    private Request startAllgather(Side send, ByteBuffer from, Side receive) throws MPIException {
        ByteBuffer to = receive.memory().asByteBuffer();
        int count = (int) send.blocks().count(0);
        if (receive.blocks() instanceof Blocks.Even even) {
            return comm.iAllGather(from, count, send.type(), to, (int) even.count(), receive.type());
        }
        return comm.iAllGatherv(
                from,
                count,
                send.type(),
                to,
                table(receive.blocks()::count),
                table(receive.blocks()::displacement),
                receive.type());
    }

    private Request startAlltoall(Side send, ByteBuffer from, Side receive) throws MPIException {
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

    /** mpi.jar has no alltoall in place, so a call in place sends from a copy. */
    private static ByteBuffer sourceOf(Call call) {
        MemorySegment memory = call.send().memory();
        boolean inPlace = memory.asOverlappingSlice(call.receive().memory()).isPresent();
        return (inPlace ? Arena.ofAuto().allocate(memory.byteSize()).copyFrom(memory) : memory).asByteBuffer();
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
