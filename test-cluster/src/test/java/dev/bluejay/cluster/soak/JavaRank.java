package dev.bluejay.cluster.soak;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.BluejayException;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.RegisteredBuffer;
import dev.bluejay.cluster.soak.RankReport.Kind;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * A Java rank of the soak: {@code JavaRank PIPE SEED MILLISECONDS churn|steady}.
 *
 * <p>A round fills the buffers of some calls, votes on whether to stop, posts the calls, waits for them in any order,
 * and verifies them. The vote is an alltoall on the world, so it lines the ranks up, and every rank learns of a loss.
 * In some rounds ranks straggle, and those are not timed. Now and then all rest for as long as they have worked.
 *
 * <p>Churning ranks keep replacing their communicators. Steady ones never wait in the host's MPI after their start,
 * where the loss of a peer would hang them through no fault of Bluejay's.
 */
public final class JavaRank {
    private static final int COMMS = 4;
    private static final int ROUND_BYTES = 16 << 20;
    private static final long MOST_STRAGGLE_NS = MILLISECONDS.toNanos(30);
    private static final long MOST_REST_NS = MILLISECONDS.toNanos(1000);
    private static final long FOOTPRINT_INTERVAL_NS = MILLISECONDS.toNanos(250);

    private record Comm(Intracomm mpi, Bluejay group) {
        static Comm open(Intracomm mpi) throws MPIException {
            return new Comm(mpi, Bluejay.open(mpi));
        }
    }

    private final int rank = MPI.COMM_WORLD.getRank();
    private final int ranks = MPI.COMM_WORLD.getSize();
    private final Comm world = Comm.open(MPI.COMM_WORLD);
    private final List<Comm> comms = new ArrayList<>(List.of(world));
    private final RegisteredBuffer ballot = world.group().allocate((long) ranks * Integer.BYTES);
    private final List<RegisteredBuffer> allocations = new ArrayList<>();
    private final OutputStream voice;
    private final RandomGenerator shared;
    private final RandomGenerator own;

    private JavaRank(OutputStream voice, long seed) throws MPIException {
        this.voice = voice;
        shared = new SplittableRandom(seed);
        own = new SplittableRandom(seed + 1 + rank);
        while (comms.size() < COMMS) {
            comms.add(randomComm());
        }
    }

    public static void main(String[] args) throws IOException, MPIException {
        MPI.Init(args);
        // On another machine there is no such pipe, and the rank speaks through mpirun.
        Path pipe = Path.of(args[0]);
        OutputStream voice = Files.exists(pipe) ? Files.newOutputStream(pipe, StandardOpenOption.WRITE) : System.out;
        JavaRank rank = new JavaRank(voice, Long.parseLong(args[1]));
        try {
            rank.runRounds(MILLISECONDS.toNanos(Long.parseLong(args[2])), args[3].equals("churn"));
        } catch (BluejayException e) {
            // Once a peer is lost, MPI_Finalize could wait for it for ever.
            rank.say(Kind.STOPPED, e.getMessage());
            System.exit(0);
        } catch (AssertionError e) {
            rank.say(Kind.WRONG, e.getMessage());
            System.exit(1);
        }
        rank.comms.forEach(comm -> comm.group().close());
        rank.say(Kind.FINISHED, "");
        MPI.Finalize();
    }

    private void runRounds(long durationNs, boolean churns) throws MPIException {
        runRound(0, false);
        long startNs = System.nanoTime();
        long restedNs = startNs;
        long measuredNs = startNs - FOOTPRINT_INTERVAL_NS;
        for (int round = 1; !runRound(round, System.nanoTime() - startNs >= durationNs); round++) {
            if (System.nanoTime() - measuredNs >= FOOTPRINT_INTERVAL_NS) {
                say(
                        Kind.HOLDS,
                        Footprint.of(ProcessHandle.current()).orElseThrow().text());
                measuredNs = System.nanoTime();
            }
            if (churns && shared.nextInt(4) == 0) {
                Comm old = comms.set(shared.nextInt(1, COMMS), randomComm());
                old.group().close();
                old.mpi().free();
            }
            if (shared.nextInt(32) == 0) {
                LockSupport.parkNanos(Math.min(System.nanoTime() - restedNs, MOST_REST_NS));
                restedNs = System.nanoTime();
            }
        }
    }

    /** Returns whether it was the last. */
    private boolean runRound(int round, boolean enough) throws MPIException {
        int depth = 1 + shared.nextInt(1 << shared.nextInt(6));
        boolean ragged = shared.nextInt(16) == 0;
        try (Arena arena = Arena.ofConfined()) {
            List<Flight> flights = new ArrayList<>();
            while (flights.size() < depth) {
                flights.add(new Flight(comms.get(shared.nextInt(COMMS)), ROUND_BYTES / depth / ranks, arena));
            }
            boolean last = vote(round, enough);
            straggle(ragged);
            flights.forEach(Flight::post);
            straggle(ragged);
            Collections.shuffle(flights, own);
            flights.forEach(Flight::await);
            report(flights, !ragged);
            allocations.forEach(RegisteredBuffer::close);
            allocations.clear();
            return last;
        }
    }

    private boolean vote(int round, boolean enough) {
        MemorySegment votes = ballot.segment();
        for (int peer = 0; peer < ranks; peer++) {
            votes.setAtIndex(JAVA_INT, peer, 2 * round + (enough ? 1 : 0));
        }
        world.group().iAllToAll(votes, 1, MPI.INT).waitFor();
        boolean last = false;
        for (int peer = 0; peer < ranks; peer++) {
            int vote = votes.getAtIndex(JAVA_INT, peer);
            if (vote / 2 != round) {
                throw new AssertionError("the vote of rank " + peer + " in round " + round + " is wrong");
            }
            last |= vote % 2 == 1;
        }
        return last;
    }

    private void report(List<Flight> flights, boolean timed) {
        long calls = 1;
        long bytes = (long) ranks * Integer.BYTES;
        StringBuilder latencies = new StringBuilder();
        for (Flight flight : flights) {
            if (!flight.failed) {
                calls++;
                bytes += flight.call.verifyReceived();
                latencies.append(timed ? " " + NANOSECONDS.toMicros(flight.endedNs - flight.postedNs) : "");
            }
            flight.call.verifyUntouched();
        }
        say(Kind.ROUND, calls + " " + bytes + latencies);
    }

    private Comm randomComm() throws MPIException {
        return Comm.open(
                shared.nextInt(4) == 0
                        ? MPI.COMM_WORLD.dup()
                        : MPI.COMM_WORLD.split(own.nextInt(1 + shared.nextInt(3)), own.nextInt(100)));
    }

    private MemorySegment allocate(long bytes, Arena arena) {
        if (own.nextBoolean()) {
            return arena.allocate(bytes);
        }
        allocations.add(world.group().allocate(bytes));
        return allocations.getLast().segment();
    }

    private void straggle(boolean ragged) {
        if (ragged && own.nextBoolean()) {
            LockSupport.parkNanos(own.nextLong(MOST_STRAGGLE_NS));
        }
    }

    private void say(Kind kind, String text) {
        try {
            voice.write(new RankReport(rank, kind, text).line().getBytes(UTF_8));
            voice.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Flight {
        private final Bluejay group;
        private final RandomCall call;
        private OffloadRequest request;
        private boolean failed;
        private long postedNs;
        private long endedNs;

        Flight(Comm comm, int largestBlockBytes, Arena arena) throws MPIException {
            group = comm.group();
            Intracomm mpi = comm.mpi();
            call = new RandomCall(
                    shared.nextLong(),
                    mpi.getRank(),
                    mpi.getSize(),
                    largestBlockBytes,
                    own,
                    bytes -> allocate(bytes, arena));
        }

        void post() {
            postedNs = System.nanoTime();
            request = call.post(group);
        }

        void await() {
            try {
                boolean polls = own.nextInt(4) == 0;
                while (polls && !request.test()) {
                    Thread.yield();
                }
                request.waitFor();
            } catch (BluejayException e) {
                failed = true;
                say(Kind.FAILED, e.getMessage());
            }
            endedNs = System.nanoTime();
        }
    }
}
