package dev.bluejay.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.bluejay.cli.bench.Sample.Metric;
import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.RegisteredBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** A rank of the benchmark that uses mpi.jar and the Java client. Its arguments are the sample count and block sizes. */
public final class JavaRank {
    /** Enough calls for the JIT compilers of hosts and servers to have finished. */
    private static final int WARM_UP_CALLS = 20_000;

    private static final long WARM_UP_NS = TimeUnit.SECONDS.toNanos(3);
    private static final int ESTIMATE_SAMPLES = 5;

    private interface Action {
        void run() throws MPIException;
    }

    private final Bluejay bluejay;
    private final int rank = MPI.COMM_WORLD.getRank();
    private final int ranks = MPI.COMM_WORLD.getSize();
    private final Work work = new Work();
    private final int blockBytes;
    private final ByteBuffer send;
    private final ByteBuffer receive;
    private int round;

    private JavaRank(Bluejay bluejay, int blockBytes, ByteBuffer send, ByteBuffer receive) throws MPIException {
        this.bluejay = bluejay;
        this.blockBytes = blockBytes;
        this.send = send;
        this.receive = receive;
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        try (Bluejay bluejay = Bluejay.open(MPI.COMM_WORLD)) {
            for (int i = 1; i < args.length; i++) {
                int blockBytes = Integer.parseInt(args[i]);
                long bytes = (long) blockBytes * MPI.COMM_WORLD.getSize();
                try (RegisteredBuffer send = bluejay.allocate(bytes);
                        RegisteredBuffer receive = bluejay.allocate(bytes)) {
                    JavaRank measurer = new JavaRank(bluejay, blockBytes, send.buffer(), receive.buffer());
                    measurer.warmUp(i == 1 ? WARM_UP_NS : WARM_UP_NS / 10);
                    measurer.measure(Integer.parseInt(args[0]));
                }
            }
        }
        MPI.Finalize();
    }

    private void warmUp(long durationNs) throws MPIException {
        long spentNs = 0;
        for (int call = 0; call < WARM_UP_CALLS && spentNs < durationNs; call++) {
            for (Contender contender : Contender.values()) {
                spentNs += time(() -> exchange(contender, () -> work.doSteps(1)));
            }
        }
    }

    /** Contenders take turns within each round, so that a change in the machine's load hits all alike. */
    private void measure(int samples) throws MPIException {
        Map<Contender, Long> pureNs = new EnumMap<>(Contender.class);
        for (Contender contender : Contender.values()) {
            pureNs.put(contender, estimate(() -> timeVerified(contender, () -> {})));
        }
        long steps = stepsTaking(pureNs.getOrDefault(Contender.OPEN_MPI, 0L));
        for (int sample = 0; sample < samples; sample++) {
            for (Map.Entry<Contender, Long> entry : pureNs.entrySet()) {
                Contender contender = entry.getKey();
                long computeNs = entry.getValue();
                report(contender, Metric.PURE, timeVerified(contender, () -> {}));
                report(contender, Metric.WITH_FIXED_WORK, timeVerified(contender, () -> work.doSteps(steps)));
                report(contender, Metric.EXPOSED, timeVerified(contender, () -> Work.passTime(computeNs)) - computeNs);
            }
        }
    }

    /** How many steps all ranks, working at once, get through in this time. */
    private long stepsTaking(long durationNs) throws MPIException {
        long steps = 1;
        for (int refinement = 0; refinement < 3; refinement++) {
            long tried = steps;
            steps = Math.max(1, tried * durationNs / estimate(() -> time(() -> work.doSteps(tried))));
        }
        return steps;
    }

    private void exchange(Contender contender, Action meanwhile) throws MPIException {
        if (contender == Contender.OPEN_MPI) {
            Request request = MPI.COMM_WORLD.iAllToAll(send, blockBytes, MPI.BYTE, receive, blockBytes, MPI.BYTE);
            meanwhile.run();
            request.waitFor();
        } else {
            OffloadRequest request = bluejay.iAllToAll(send, blockBytes, MPI.BYTE, receive, blockBytes, MPI.BYTE);
            meanwhile.run();
            request.waitFor();
        }
    }

    private long timeVerified(Contender contender, Action meanwhile) throws MPIException {
        round++;
        for (int peer = 0; peer < ranks; peer++) {
            block(send, peer).fill(content(rank, peer));
        }
        long elapsedNs = time(() -> exchange(contender, meanwhile));
        for (int peer = 0; peer < ranks; peer++) {
            MemorySegment block = block(receive, peer);
            boolean uniform = MemorySegment.mismatch(block, 0, blockBytes - 1, block, 1, blockBytes) < 0;
            if (!uniform || block.get(JAVA_BYTE, 0) != content(peer, rank)) {
                throw new IllegalStateException(
                        contender.label() + " gave rank " + rank + " wrong data from rank " + peer);
            }
        }
        return elapsedNs;
    }

    /** The time from the first rank's start to the last one's end. Emulated nodes share a clock. */
    private static long time(Action action) throws MPIException {
        MPI.COMM_WORLD.barrier();
        long startNs = System.nanoTime();
        action.run();
        long[] extremes = {-startNs, System.nanoTime()};
        MPI.COMM_WORLD.allReduce(extremes, extremes.length, MPI.LONG, MPI.MAX);
        return extremes[1] + extremes[0];
    }

    private interface Measurement {
        long takeNs() throws MPIException;
    }

    private static long estimate(Measurement measurement) throws MPIException {
        long[] timesNs = new long[ESTIMATE_SAMPLES];
        for (int i = 0; i < timesNs.length; i++) {
            timesNs[i] = measurement.takeNs();
        }
        Arrays.sort(timesNs);
        return timesNs[timesNs.length / 2];
    }

    private void report(Contender contender, Metric metric, long valueNs) {
        if (rank == 0) {
            System.out.println(new Sample(blockBytes, contender, metric, valueNs).toLine());
        }
    }

    private MemorySegment block(ByteBuffer buffer, int peer) {
        return MemorySegment.ofBuffer(buffer).asSlice((long) peer * blockBytes, blockBytes);
    }

    private byte content(int source, int destination) {
        return (byte) (round + 31 * source + 7 * destination);
    }
}
