package dev.bluejay.cli.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import mpi.MPI;
import mpi.MPIException;

/**
 * How long all Java ranks took over something. It is the same on every rank.
 *
 * @param elapsedNs from the first rank's start to the last one's end, or with no shared clock, the longest of any rank
 * @param cpuNs of all of a rank's threads; the mean over the ranks
 */
record Timing(long elapsedNs, long cpuNs) {
    interface Action {
        void run() throws MPIException;
    }

    /** The argument that tells ranks, those in C too, that they are all on one machine. */
    static final String SHARED_CLOCK = "shared-clock";

    private static final int CLOCK_PROCESS_CPUTIME_ID = 2;

    /** The JDK gives a process's CPU time only in ticks of 10 ms. */
    private static final MethodHandle CLOCK_GETTIME = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("clock_gettime"),
                    FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS),
                    Linker.Option.critical(true));

    private static final MethodHandle ALARM = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("alarm"), FunctionDescriptor.ofVoid(JAVA_INT));

    /** A rank that times nothing for this long has stalled, and SIGALRM ends it. */
    private static final int DEADLINE_S = 1800;

    static Timing of(boolean sharedClock, Action action) throws MPIException {
        stayAlive();
        MPI.COMM_WORLD.barrier();
        long startCpuNs = processCpuNs();
        long startNs = System.nanoTime();
        action.run();
        long originNs = sharedClock ? 0 : startNs;
        long[] extremes = {originNs - startNs, System.nanoTime() - originNs};
        long cpuNs = processCpuNs() - startCpuNs;
        MPI.COMM_WORLD.allReduce(extremes, extremes.length, MPI.LONG, MPI.MAX);
        return new Timing(extremes[0] + extremes[1], meanOverRanks(cpuNs));
    }

    static long meanOverRanks(long value) throws MPIException {
        long[] sum = {value};
        MPI.COMM_WORLD.allReduce(sum, sum.length, MPI.LONG, MPI.SUM);
        return sum[0] / MPI.COMM_WORLD.getSize();
    }

    private static void stayAlive() {
        try {
            ALARM.invokeExact(DEADLINE_S);
        } catch (Throwable e) {
            throw new LinkageError("cannot call alarm", e);
        }
    }

    private static long processCpuNs() {
        long[] timespec = new long[2];
        try {
            CLOCK_GETTIME.invokeExact(CLOCK_PROCESS_CPUTIME_ID, MemorySegment.ofArray(timespec));
        } catch (Throwable e) {
            throw new LinkageError("cannot call clock_gettime", e);
        }
        return timespec[0] * 1_000_000_000 + timespec[1];
    }
}
