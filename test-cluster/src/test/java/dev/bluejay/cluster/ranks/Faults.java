package dev.bluejay.cluster.ranks;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.BluejayException;
import dev.bluejay.client.OffloadRequest;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;
import mpi.MPIException;

/**
 * Three ranks on two nodes, of which the last brings about the fault that the argument names, so that it works in a
 * guest too. All exchange until they get an error, say what it was and how long after the fault it came, and exit as if
 * all were well.
 */
public final class Faults {
    private static final int CULPRIT = 2;
    private static final int BLOCK_BYTES = 1 << 20;
    private static final Duration HEAD_START = Duration.ofMillis(300);

    private Faults() {}

    public static void main(String[] args) throws Exception {
        MPI.InitThread(args, MPI.THREAD_FUNNELED);
        Bluejay bluejay = Bluejay.open(MPI.COMM_WORLD);
        Alltoall.exchange(bluejay, MPI.COMM_WORLD, BLOCK_BYTES, false);
        if (args[0].equals("stopRank")) {
            stopAndContinue(bluejay);
        } else {
            exchangeUntilStruck(bluejay, faultNamed(args[0]));
        }
    }

    private static Runnable faultNamed(String name) {
        ProcessHandle server = RunProcesses.server(1);
        return switch (name) {
            case "killRank" -> () -> Runtime.getRuntime().halt(9);
            case "killServer" -> server::destroyForcibly;
            case "terminateServer" -> server::destroy;
            case "freezeServer" -> () -> shell("kill -STOP " + server.pid());
            case "cutNodeLink" -> () -> shell("ip link set eth0 down");
            case "cutHostLink" -> () -> shell("ip link set host0 down");
            case "cutDataLane" -> () -> shell("ip route add blackhole 198.18.1.1");
            default -> throw new IllegalArgumentException(name);
        };
    }

    private static void exchangeUntilStruck(Bluejay bluejay, Runnable fault) throws MPIException {
        int rank = MPI.COMM_WORLD.getRank();
        MPI.COMM_WORLD.barrier();
        long[] strikeNs = {System.nanoTime() + HEAD_START.toNanos()};
        MPI.COMM_WORLD.bcast(strikeNs, 1, MPI.LONG, CULPRIT);
        if (rank == CULPRIT) {
            Thread.ofPlatform().start(() -> {
                LockSupport.parkNanos(strikeNs[0] - System.nanoTime());
                fault.run();
            });
        }
        try {
            while (true) {
                Alltoall.exchange(bluejay, MPI.COMM_WORLD, BLOCK_BYTES, false);
            }
        } catch (BluejayException e) {
            long afterMs = Duration.ofNanos(System.nanoTime() - strikeNs[0]).toMillis();
            System.out.println("rank " + rank + " saw after " + afterMs + " ms: " + e.getMessage());
        }
    }

    /** The culprit is stopped with a request open, for longer than the peer time-out. */
    private static void stopAndContinue(Bluejay bluejay) throws MPIException {
        int seconds = Integer.parseInt(System.getenv("BLUEJAY_PEER_TIMEOUT")) + 2;
        Alltoall alltoall = new Alltoall(Arena.ofAuto(), MPI.COMM_WORLD, 1, 8L * BLOCK_BYTES, false);
        OffloadRequest request = alltoall.post(bluejay);
        if (MPI.COMM_WORLD.getRank() == CULPRIT) {
            shell("kill -STOP $PPID; sleep " + seconds + "; kill -CONT $PPID");
        }
        request.waitFor();
        alltoall.verify();
        Alltoall.exchange(bluejay, MPI.COMM_WORLD, BLOCK_BYTES, false);
        bluejay.close();
        MPI.Finalize();
    }

    private static void shell(String script) {
        try {
            Process shell = new ProcessBuilder("sh", "-c", script).inheritIO().start();
            Check.that(shell.onExit().join().exitValue() == 0, script + " works");
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
