package dev.bluejay.cluster.ranks;

import dev.bluejay.client.Bluejay;
import dev.bluejay.client.OffloadRequest;
import dev.bluejay.client.PersistentRequest;
import dev.bluejay.client.RegisteredBuffer;
import dev.bluejay.cluster.ranks.AnyCall.Form;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Broadcasts, allgathers and persistent requests that must give the right bytes, on any number of ranks. */
public final class GoodCollectives extends Ranks {
    /** Either side of the sizes at which plans change, and several chunks. */
    private static final int[] SIZES = {0, 1, 1000, 8192, 8193, 65_537, 1_000_003};

    private long calls;

    public static void main(String[] args) throws Exception {
        new GoodCollectives().runCases(args);
    }

    void broadcastsFromEveryRoot() throws MPIException {
        for (int root = 0; root < ranks; root++) {
            for (int bytes : SIZES) {
                exchange(bluejay, new AnyCall(Form.BCAST, world, bytes, root));
            }
        }
    }

    void allgathers() throws MPIException {
        for (Form form : List.of(Form.ALLGATHER, Form.ALLGATHER_IN_PLACE, Form.ALLGATHERV, Form.ALLGATHERV_IN_PLACE)) {
            for (int bytes : SIZES) {
                exchange(bluejay, new AnyCall(form, world, bytes, 1));
            }
        }
    }

    void hugeBlocks() throws MPIException {
        exchange(bluejay, new AnyCall(Form.BCAST, world, (64 << 20) + 1, ranks - 1));
        exchange(bluejay, new AnyCall(Form.ALLGATHER_IN_PLACE, world, (16 << 20) + 1, 0));
    }

    void nullBuffers() {
        ByteBuffer none = null;
        bluejay.iBcast(none, 0, MPI.INT, ranks - 1).waitFor();
        bluejay.iAllGather(none, 0, MPI.INT, none, 0, MPI.INT).waitFor();
        bluejay.iAllGatherv(none, new int[ranks], new int[ranks], MPI.INT).waitFor();
    }

    /** The members are in reverse order, so no root's place is its rank by chance. */
    void subgroups() throws MPIException {
        for (int colour : new int[] {0, rank % 2, 2 * rank / ranks}) {
            Intracomm part = world.split(colour, -rank);
            long before = calls;
            try (Bluejay offloaded = Bluejay.open(part)) {
                for (int root = 0; root < part.getSize(); root++) {
                    exchange(offloaded, new AnyCall(Form.BCAST, part, 300_001, root));
                }
                exchange(offloaded, new AnyCall(Form.ALLGATHERV, part, 100_000, 0));
                repeat(offloaded, new AnyCall(Form.ALLGATHER, part, 5, 0), 2);
            }
            part.free();
            // The parts differ in size, and so in how many calls they have made.
            calls = before + ranks + 3;
        }
    }

    void mixedCollectivesOutstanding() throws MPIException {
        List<AnyCall> all = oneOfEachForm(5);
        List<OffloadRequest> requests =
                all.stream().map(call -> call.fill(calls++).post(bluejay)).toList();
        requests.reversed().forEach(OffloadRequest::waitFor);
        all.forEach(AnyCall::verify);
    }

    void persistentRequestsSendWhatTheirBuffersNowHold() throws MPIException {
        for (Form form : Form.values()) {
            for (int bytes : new int[] {0, 100, 200_003}) {
                repeat(bluejay, new AnyCall(form, world, bytes, bytes % ranks), 6);
            }
        }
    }

    /** Each rank also posts an ordinary call at a place of its own among the starts. */
    void startsInDifferentOrders() throws MPIException {
        List<AnyCall> all = oneOfEachForm(2);
        List<PersistentRequest> requests =
                all.stream().map(call -> call.init(bluejay)).toList();
        AnyCall ordinary = new AnyCall(Form.ALLGATHER, world, 50_000, 0);
        for (int round = 0; round < 3; round++) {
            all.forEach(call -> call.fill(calls++));
            ordinary.fill(calls++);
            List<OffloadRequest> active = new ArrayList<>(requests);
            List<Runnable> starts = new ArrayList<>();
            requests.forEach(request -> starts.add(request::start));
            starts.add(() -> active.add(ordinary.post(bluejay)));
            Collections.shuffle(starts, new Random(7919L * (round * ranks + rank)));
            starts.forEach(Runnable::run);
            while (!active.isEmpty()) {
                active.removeIf(OffloadRequest::test);
                Thread.yield();
            }
            all.forEach(AnyCall::verify);
            ordinary.verify();
        }
        requests.forEach(PersistentRequest::close);
    }

    void neverStarted() throws MPIException {
        RegisteredBuffer buffer = bluejay.allocate(8);
        PersistentRequest request = bluejay.bcastInit(buffer.segment(), 8, MPI.BYTE, 0);
        Check.that(request.test(), "a request that was never started is complete");
        request.waitFor();
        Check.fails(IllegalStateException.class, "close it if it is persistent", buffer::close);
        request.close();
        request.close();
        buffer.close();
        Check.fails(IllegalStateException.class, "has been closed", request::start);
        repeat(bluejay, new AnyCall(Form.BCAST, world, 8, 0), 1);
    }

    void closedWhileActive() throws MPIException {
        AnyCall call = new AnyCall(Form.ALLGATHER, world, 500_000, 0).fill(calls++);
        try (PersistentRequest request = call.init(bluejay)) {
            request.start();
            Check.fails(IllegalStateException.class, "still active", request::start);
        }
        call.verify();
    }

    void aRequestOutlivesItsCommunicator() throws MPIException {
        AnyCall call = new AnyCall(Form.ALLTOALL, world, 100, 0).fill(calls++);
        Bluejay parent = Bluejay.open(world);
        try (PersistentRequest request = call.init(parent)) {
            parent.close();
            request.start();
            request.waitFor();
        }
        call.verify();
        Check.fails(IllegalStateException.class, "has been closed", () -> call.init(parent));
    }

    void dataArrivesWithNoCall() throws Exception {
        List<AnyCall> posted = oneOfEachForm(1);
        List<AnyCall> started = oneOfEachForm(1);
        List<PersistentRequest> persistent =
                started.stream().map(call -> call.init(bluejay)).toList();
        for (int round = 0; round < 2; round++) {
            started.forEach(call -> call.fill(calls++));
            List<OffloadRequest> requests = new ArrayList<>(persistent);
            persistent.forEach(PersistentRequest::start);
            posted.forEach(call -> requests.add(call.fill(calls++).post(bluejay)));
            long deadlineNs = System.nanoTime() + Duration.ofMinutes(2).toNanos();
            while (!posted.stream().allMatch(AnyCall::hasArrived)
                    || !started.stream().allMatch(AnyCall::hasArrived)) {
                Check.that(System.nanoTime() - deadlineNs < 0, "the data arrives while no call is made");
                Thread.sleep(20);
            }
            // No rank makes a call until all have their data.
            world.barrier();
            requests.forEach(OffloadRequest::waitFor);
        }
        persistent.forEach(PersistentRequest::close);
    }

    private List<AnyCall> oneOfEachForm(int times) throws MPIException {
        List<AnyCall> all = new ArrayList<>();
        Form[] forms = Form.values();
        for (int i = 0; i < times * forms.length; i++) {
            all.add(new AnyCall(forms[i % forms.length], world, i % 2 == 0 ? 300_007 - i : 10 * i, i / 2 % ranks));
        }
        return all;
    }

    private void exchange(Bluejay group, AnyCall call) {
        call.fill(calls++).post(group).waitFor();
        call.verify();
    }

    private void repeat(Bluejay group, AnyCall call, int starts) {
        try (PersistentRequest request = call.init(group)) {
            for (int start = 0; start < starts; start++) {
                call.fill(calls++);
                request.start();
                request.waitFor();
                call.verify();
            }
        }
    }
}
