package dev.bluejay.cli.bench;

import static dev.bluejay.cli.bench.Variant.BLUEJAY_JAVA;
import static dev.bluejay.cli.bench.Variant.OPEN_MPI_JAVA;

import dev.bluejay.cli.bench.Sample.Metric;
import dev.bluejay.client.Bluejay;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;
import mpi.MPIException;

/**
 * A rank of the benchmark that uses mpi.jar and the Java client. Its arguments are the kind of clock, and pairs of a
 * block size and a count of samples.
 * It follows the method of the C program, whose workload.c and variant.c explain the constants.
 */
public final class JavaRank {
    private static final int WARM_UP_BLOCK_BYTES = 1024;
    private static final int WARM_UP_CALLS = 8000;
    private static final long WARM_UP_NS = TimeUnit.SECONDS.toNanos(3);
    private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final int UNTIMED_CALLS = 2;
    private static final int MIN_ROUNDS = 7;
    private static final int MAX_SAMPLES_PER_TURN = 5;
    private static final long ESTIMATE_NS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MIN_TIMINGS = 3;
    private static final int MAX_TIMINGS = 31;
    private static final double CALIBRATION_TOLERANCE = 0.03;
    private static final int MAX_REFINEMENTS = 12;
    private static final Runnable NOTHING = () -> {};

    private interface Measurement {
        Timing take() throws MPIException;
    }

    private final JavaCalls calls;
    private final Work work = new Work();
    private final List<String> unsent = new ArrayList<>();

    private JavaRank(JavaCalls calls) {
        this.calls = calls;
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        boolean sharedClock = args[0].equals(Timing.SHARED_CLOCK);
        try (Bluejay bluejay = Bluejay.open(MPI.COMM_WORLD)) {
            try (JavaCalls calls = new JavaCalls(bluejay, sharedClock, WARM_UP_BLOCK_BYTES)) {
                new JavaRank(calls).warmUp();
            }
            for (int i = 1; i < args.length; i += 2) {
                try (JavaCalls calls = new JavaCalls(bluejay, sharedClock, Integer.parseInt(args[i]))) {
                    new JavaRank(calls).measure(Integer.parseInt(args[i + 1]));
                }
            }
        }
        MPI.Finalize();
    }

    private void warmUp() throws MPIException {
        long startNs = System.nanoTime();
        for (int call = 0; call < WARM_UP_CALLS; call++) {
            calls.time(OPEN_MPI_JAVA, () -> work.doSteps(2));
            calls.time(BLUEJAY_JAVA, () -> work.passTime(1000));
            if (Timing.meanOverRanks(System.nanoTime() - startNs) > WARM_UP_NS) {
                return;
            }
        }
    }

    private void measure(int samples) throws MPIException {
        // Open MPI comes last, since the client's first calls may move the buffers into huge pages for both.
        long clientPureNs = estimatePureNs(BLUEJAY_JAVA);
        long baselinePureNs = estimatePureNs(OPEN_MPI_JAVA);
        long steps = stepsTaking(baselinePureNs);
        int perTurn = Math.clamp(samples / MIN_ROUNDS, 1, MAX_SAMPLES_PER_TURN);
        for (int left = samples; left > 0; left -= perTurn) {
            takeTurn(OPEN_MPI_JAVA, Math.min(left, perTurn), steps, baselinePureNs);
            takeTurn(BLUEJAY_JAVA, Math.min(left, perTurn), steps, clientPureNs);
        }
    }

    private void beginTurn(Variant variant) throws MPIException {
        MPI.COMM_WORLD.barrier();
        LockSupport.parkNanos(PAUSE_NS);
        for (int call = 0; call < UNTIMED_CALLS; call++) {
            calls.exchange(variant, NOTHING);
        }
    }

    private void takeTurn(Variant variant, int samples, long steps, long pureNs) throws MPIException {
        beginTurn(variant);
        for (int sample = 0; sample < samples; sample++) {
            note(variant, Metric.PURE, calls.time(variant, NOTHING).timing().elapsedNs());
            JavaCalls.Timed fixed = calls.time(variant, () -> work.doSteps(steps));
            note(variant, Metric.OVERALL, fixed.timing().elapsedNs());
            note(variant, Metric.OVERALL_CPU, fixed.timing().cpuNs());
            note(variant, Metric.POSTING, fixed.postingNs());
            JavaCalls.Timed clocked = calls.time(variant, () -> work.passTime(pureNs));
            note(variant, Metric.EXPOSED, clocked.timing().elapsedNs() - pureNs);
            if (variant == OPEN_MPI_JAVA) {
                Timing alone = Timing.of(calls.sharedClock(), () -> work.doSteps(steps));
                note(variant, Metric.WORK, alone.elapsedNs());
                note(variant, Metric.WORK_CPU, alone.cpuNs());
            }
        }
        if (MPI.COMM_WORLD.getRank() == 0) {
            System.out.println(String.join("\n", unsent));
        }
        unsent.clear();
    }

    private void note(Variant variant, Metric metric, long valueNs) {
        unsent.add(new Sample(new Sample.Series(Workload.ALLTOALL, calls.blockBytes(), variant, metric), valueNs)
                .toLine());
    }

    private long estimatePureNs(Variant variant) throws MPIException {
        beginTurn(variant);
        return estimateNs(() -> calls.time(variant, NOTHING).timing());
    }

    /** How many steps all ranks, working at once, get through in this time. */
    private long stepsTaking(long durationNs) throws MPIException {
        long steps = 1;
        for (int refinement = 0; refinement < MAX_REFINEMENTS; refinement++) {
            long tried = steps;
            double scale =
                    (double) durationNs / estimateNs(() -> Timing.of(calls.sharedClock(), () -> work.doSteps(tried)));
            steps = Math.max(Math.round(scale * tried), scale > 1 + CALIBRATION_TOLERANCE ? tried + 1 : 1);
            if (steps == tried || Math.abs(scale - 1) <= CALIBRATION_TOLERANCE) {
                break;
            }
        }
        return steps;
    }

    private static long estimateNs(Measurement measurement) throws MPIException {
        List<Long> timesNs = new ArrayList<>();
        long spentNs = 0;
        while (timesNs.size() < MIN_TIMINGS || (timesNs.size() < MAX_TIMINGS && spentNs < ESTIMATE_NS)) {
            timesNs.add(measurement.take().elapsedNs());
            spentNs += timesNs.getLast();
        }
        timesNs.sort(null);
        return timesNs.get(timesNs.size() / 2);
    }
}
