package dev.bluejay.cluster.ranks;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.RegisteredBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Calls that must give the right bytes, on any number of ranks. */
public final class GoodCalls extends Ranks {
    public static void main(String[] args) throws Exception {
        new GoodCalls().runCases(args);
    }

    /** Small, large, larger, small; and either side of the sizes at which plans change. */
    void sizes() throws MPIException {
        for (long blockBytes : new long[] {0, 1, 7, 1000, 8192, 8193, 65_537, 262_144, 1_000_003, 3, 0}) {
            Alltoall.exchange(bluejay, world, blockBytes, false);
            Alltoall.exchange(bluejay, world, blockBytes, true);
        }
    }

    void hugeBlocks() throws MPIException {
        Alltoall.exchange(bluejay, world, 64 << 20, false);
        Alltoall.exchange(bluejay, world, (16 << 20) + 1, true);
    }

    void gigabyteBuffer() throws MPIException {
        Alltoall.exchange(bluejay, world, (1L << 30) / ranks, false);
    }

    void nullBuffers() {
        bluejay.iAllToAll((ByteBuffer) null, 0, MPI.INT, null, 0, MPI.INT).waitFor();
    }

    void everyDatatype() throws MPIException {
        Map<Datatype, Integer> sizes = Map.ofEntries(
                Map.entry(MPI.BYTE, 1),
                Map.entry(MPI.BOOLEAN, 1),
                Map.entry(MPI.PACKED, 1),
                Map.entry(MPI.CHAR, 2),
                Map.entry(MPI.SHORT, 2),
                Map.entry(MPI.INT, 4),
                Map.entry(MPI.FLOAT, 4),
                Map.entry(MPI.LONG, 8),
                Map.entry(MPI.DOUBLE, 8),
                Map.entry(MPI.INT2, 8),
                Map.entry(MPI.FLOAT_INT, 8),
                Map.entry(MPI.FLOAT_COMPLEX, 8),
                Map.entry(MPI.DOUBLE_COMPLEX, 16));
        for (Map.Entry<Datatype, Integer> type : sizes.entrySet()) {
            Alltoall alltoall = new Alltoall(Arena.ofAuto(), world, 1, 48, false);
            bluejay.iAllToAll(alltoall.send, 48 / type.getValue(), type.getKey(), alltoall.receive, 48, MPI.BYTE)
                    .waitFor();
            alltoall.verify();
        }
    }

    void directBuffersWhateverTheirPosition() {
        DoubleBuffer send = MPI.newDoubleBuffer(ranks);
        DoubleBuffer receive = MPI.newDoubleBuffer(ranks);
        for (int peer = 0; peer < ranks; peer++) {
            send.put(100.0 * rank + peer);
        }
        OffloadRequest request = bluejay.iAllToAll(send.asReadOnlyBuffer(), 1, MPI.DOUBLE, receive, 1, MPI.DOUBLE);
        while (!request.test()) {
            Thread.yield();
        }
        for (int peer = 0; peer < ranks; peer++) {
            Check.that(receive.get(peer) == 100.0 * peer + rank, "element " + peer + " is right");
        }
    }

    void allocatedBuffersAndTheirSlices() {
        try (RegisteredBuffer both = bluejay.allocate(2L * ranks)) {
            MemorySegment send = both.segment().asSlice(0, ranks);
            MemorySegment receive = both.segment().asSlice(ranks);
            for (int call = 0; call < 3; call++) {
                send.fill((byte) (call + rank));
                bluejay.iAllToAll(send, 1, MPI.BYTE, receive, 1, MPI.BYTE).waitFor();
                for (int peer = 0; peer < ranks; peer++) {
                    Check.that(both.buffer().get(ranks + peer) == (byte) (call + peer), "byte " + peer + " is right");
                }
            }
        }
    }

    /** Blocks in descending order with gaps, many of them empty; in place, the sizes are symmetric. */
    void unevenCounts() {
        for (int call = 0; call < 12; call++) {
            boolean inPlace = call % 2 == 1;
            Layout sent = new Layout(call, inPlace, true);
            Layout received = new Layout(call, inPlace, false);
            MemorySegment receive = Arena.ofAuto().allocate(received.bytes).fill((byte) 0x5a);
            MemorySegment send = inPlace ? receive : Arena.ofAuto().allocate(sent.bytes);
            for (int peer = 0; peer < ranks; peer++) {
                new Pattern(call, rank, peer).fill(sent.block(send, peer));
            }
            (inPlace
                            ? bluejay.iAllToAllv(receive, received.counts, received.displacements, MPI.INT)
                            : bluejay.iAllToAllv(
                                    send,
                                    sent.counts,
                                    sent.displacements,
                                    MPI.INT,
                                    receive,
                                    received.counts,
                                    received.displacements,
                                    MPI.INT))
                    .waitFor();
            for (int peer = 0; peer < ranks; peer++) {
                Check.that(
                        new Pattern(call, peer, rank).matches(received.block(receive, peer)),
                        "block " + peer + " is right");
                Check.that(
                        receive.get(JAVA_BYTE, 4L * received.displacements[peer] - 1) == 0x5a, "the gap is untouched");
            }
        }
    }

    /** Even ranks post all of one group's first, and odd ranks the other's. The second group is in reverse order. */
    void twoHundredOutstandingOnTwoGroups() throws MPIException {
        Intracomm reversed = world.split(0, -rank);
        try (Bluejay second = Bluejay.open(reversed)) {
            List<Alltoall> alltoalls = new ArrayList<>();
            List<OffloadRequest> requests = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                boolean onWorld = (i < 100) == (rank % 2 == 0);
                int call = i % 100 + (onWorld ? 0 : 100);
                alltoalls.add(new Alltoall(
                        Arena.ofAuto(), onWorld ? world : reversed, call, call * call % 20_011, call % 3 == 0));
                requests.add(alltoalls.getLast().post(onWorld ? bluejay : second));
            }
            requests.reversed().forEach(OffloadRequest::waitFor);
            alltoalls.forEach(Alltoall::verify);
        }
        reversed.free();
    }

    void subgroups() throws MPIException {
        for (int colours = 2; colours <= 3; colours++) {
            for (int colour : new int[] {rank % colours, rank * colours / ranks}) {
                Intracomm part = world.split(colour, rank);
                try (Bluejay offloaded = Bluejay.open(part)) {
                    Alltoall.exchange(offloaded, part, 5, false);
                    Alltoall.exchange(offloaded, part, 300_001, true);
                }
                part.free();
            }
        }
    }

    /** More calls than a host has receives posted for, so the servers must hold their immediates and go on. */
    void dataArrivesWithNoCall() throws Exception {
        List<Alltoall> alltoalls = new ArrayList<>();
        for (int call = 0; call <= 150; call++) {
            alltoalls.add(new Alltoall(Arena.ofAuto(), world, call, call == 150 ? 1 << 20 : 64, false));
        }
        List<OffloadRequest> requests =
                alltoalls.stream().map(each -> each.post(bluejay)).toList();
        long deadlineNs = System.nanoTime() + Duration.ofMinutes(2).toNanos();
        while (!alltoalls.stream().allMatch(Alltoall::hasArrived)) {
            Check.that(System.nanoTime() - deadlineNs < 0, "the data arrives while no call is made");
            Thread.sleep(20);
        }
        // No rank makes a call until all have their data.
        world.barrier();
        requests.forEach(OffloadRequest::waitFor);
    }

    /** The large message can only be sent while its receiver, waiting for the alltoall, advances the host's MPI. */
    void waitingAdvancesTheHostsMpi() throws MPIException {
        ByteBuffer message = MPI.newByteBuffer(4 << 20);
        Request receive = rank == 0 && ranks > 1 ? world.iRecv(message, message.capacity(), MPI.BYTE, 1, 0) : null;
        world.barrier();
        if (rank == 1) {
            world.send(message, message.capacity(), MPI.BYTE, 0, 0);
        }
        Alltoall.exchange(bluejay, world, 100, false);
        if (receive != null) {
            receive.waitFor();
        }
    }

    void threadsOnTheirOwnGroups() throws Exception {
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> results = new ArrayList<>();
            for (int thread = 0; thread < 3; thread++) {
                Bluejay own = Bluejay.open(world);
                results.add(threads.submit(() -> {
                    try (own) {
                        for (int call = 0; call < 20; call++) {
                            Alltoall.exchange(own, world, 1000L * call, false);
                        }
                    }
                    return null;
                }));
            }
            for (Future<?> result : results) {
                result.get();
            }
        }
    }

    /** The last rank posts only after the others have dropped their send buffers and collected garbage. */
    void buffersOutliveTheirLastReference() throws MPIException {
        MemorySegment receive = Arena.ofAuto().allocate((long) ranks << 20);
        if (rank == ranks - 1) {
            world.barrier();
        }
        OffloadRequest request = bluejay.iAllToAll(
                MemorySegment.ofBuffer(ByteBuffer.allocateDirect(ranks << 20)).fill((byte) 7),
                1 << 20,
                MPI.BYTE,
                receive,
                1 << 20,
                MPI.BYTE);
        System.gc();
        Arena.ofAuto().allocate((long) ranks << 20).fill((byte) 8);
        if (rank != ranks - 1) {
            world.barrier();
        }
        request.waitFor();
        Check.that(
                receive.mismatch(Arena.ofAuto().allocate(receive.byteSize()).fill((byte) 7)) < 0, "the data is right");
    }

    private final class Layout {
        final int[] counts = new int[ranks];
        final int[] displacements = new int[ranks];
        long bytes;

        Layout(int call, boolean symmetric, boolean sending) {
            int end = 0;
            for (int peer = ranks - 1; peer >= 0; peer--) {
                boolean fromHere = symmetric ? rank < peer : sending;
                Random random =
                        new Random(7919L * (call * 10_000L + (fromHere ? rank * 100L + peer : peer * 100L + rank)));
                counts[peer] = random.nextInt(3) == 0 ? 0 : random.nextInt(call < 6 ? 100 : 200_000);
                displacements[peer] = end + 1;
                end = displacements[peer] + counts[peer];
            }
            bytes = 4L * end;
        }

        MemorySegment block(MemorySegment buffer, int peer) {
            return buffer.asSlice(4L * displacements[peer], 4L * counts[peer]);
        }
    }
}
