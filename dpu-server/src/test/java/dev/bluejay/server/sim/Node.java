package dev.bluejay.server.sim;

import dev.bluejay.server.EngineSeam;
import dev.bluejay.server.sim.Scenario.Dpu;
import dev.bluejay.server.sim.Trace.Event;
import dev.bluejay.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** One real engine with its fakes, driven as a server drives it. */
final class Node {
    static final String SECRET = "simulated";
    static final Duration PEER_TIMEOUT = Transport.DEFAULT_PEER_TIMEOUT;

    private final World world;
    private final int server;
    private final Outages outages;
    private final StagingLedger ledger;
    private final FakeTransport transport;
    private final FakeExchange exchange;

    /** Null once the server has exited, and with it the last reference to the engine. */
    private EngineSeam engine;

    private boolean stopRequested;

    Node(World world, int server, Dpu dpu, MemorySegment staging, FakeMpi mpi) {
        this.world = world;
        this.server = server;
        outages = mpi.outages();
        ledger = new StagingLedger(staging, world.trace());
        transport = new FakeTransport(world, server, dpu, staging, ledger);
        exchange = new FakeExchange(world, server, mpi, ledger);
        engine = new EngineSeam(transport, exchange, staging, SECRET, dpu.lanes());
    }

    FakeTransport transport() {
        return transport;
    }

    FakeExchange exchange() {
        return exchange;
    }

    void requestStop() {
        stopRequested = true;
    }

    boolean hasExited() {
        return engine == null;
    }

    boolean keepsVotes() {
        return !hasExited() && engine.keepsVotes();
    }

    boolean hasJobIn(Stage stage, int rank) {
        return new Probe(engine).hasJobIn(stage, rank);
    }

    void kill() {
        outages.onKilled(server);
        exchange.dropLastMessages();
        exit();
    }

    void step() {
        if (!hasExited()) {
            poll();
        }
    }

    @Override
    public String toString() {
        if (hasExited()) {
            return "server " + server + " has exited";
        }
        return "server " + server
                + (engine.isRunning() ? " is running" : engine.isIdle() ? " is idle" : " awaits word");
    }

    private void poll() {
        if (stopRequested) {
            engine.stopRun();
        }
        if (world.defect() == Defect.TICKET_ORDER && server == exchange.servers() - 1) {
            new Probe(engine).jumpTheQueue();
        }
        if (engine.poll(world.clock().nowNs()) > 0) {
            world.trace().add(Event.ENGINE_WORKED);
        }
        boolean stopped = engine.hasStopped();
        if ((stopped || !engine.isRunning())
                && !outages.isDown(server)
                && (ledger.hasLoans() || exchange.hasOpenCollectives())) {
            throw new Violation(this + ", but has a transfer or a collective open");
        }
        if (stopped) {
            exit();
        }
    }

    private void exit() {
        world.trace().add(Event.STOPPED);
        engine = null;
        transport.close();
    }
}
